export function mayApprove(user) {
  return user?.role === 'manager';
}

export function maySee(user, expense) {
  return expense.user_id === user.id || user.role === 'manager';
}
