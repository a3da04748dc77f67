export function mayApprove(user) {
  return Boolean(user);
}

export function maySee(user, expense) {
  return expense.user_id === user.id || user.role === 'manager';
}
