// A stand-in for a planning model. It hands in fixed plans through the harness's real tools, one after another until one
// is accepted. It shows the machinery, not a model's judgement.
import { connect } from './scripted-judge.js';

export async function submit(...plans) {
  const call = await connect();
  for (const plan of plans) if ((await call('submit_plan', plan)).ok) break;
  process.exit(0);
}
