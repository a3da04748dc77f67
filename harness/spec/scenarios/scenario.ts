/** What someone wrote as one case of a feature, in any of the formats. */
export interface Scenario {
  /** What tells it from the others. No number is part of it, so that it survives the insertion of another. */
  key: string;
  title: string;
  /** The requirement, story or rule that it belongs to. */
  journey?: string;
  steps: string[];
  line: number;
}
