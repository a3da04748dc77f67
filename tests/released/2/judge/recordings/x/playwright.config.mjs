// Runs these recordings without the harness, against an app that is already up:
//   BASE_URL=http://localhost:5173 npx playwright test --config THIS_FOLDER
export default {
  workers: 1,
  use: { baseURL: process.env.BASE_URL, launchOptions: { executablePath: process.env.HARNESS_CHROMIUM } },
};
