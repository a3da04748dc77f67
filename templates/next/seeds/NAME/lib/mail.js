import nodemailer from 'nodemailer';

export function linkTo(path) {
  return `${process.env.APP_URL ?? `http://localhost:${process.env.PORT ?? 3000}`}${path}`;
}

export async function sendMail({ to, subject, text }) {
  const transport = nodemailer.createTransport(process.env.SMTP_URL ?? 'smtp://127.0.0.1:1025');
  await transport.sendMail({ from: 'app@example.test', to, subject, text });
}
