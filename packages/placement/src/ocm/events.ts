import type { Events } from "@kubeloom/runtime";
import type { Written } from "../decisions/write.ts";
import { withRejections } from "../engine/decision.ts";
import { isCandidateRejection, type PlacementResult } from "./decide.ts";
import type { Layout } from "./recorded-scores.ts";

const namesShown = 3;
const longestScoreList = 1000;

function some(names: ReadonlySet<string>): string {
  const more = names.size > namesShown ? ` and ${names.size - namesShown} more` : "";
  return [...names].slice(0, namesShown).join(", ") + more;
}

/** One Event for each kind of write, however many objects there were. */
export async function announce(
  events: Events,
  { written, result, layout }: { written: Written; result: PlacementResult; layout: Layout },
): Promise<void> {
  const rejections = result.rejections.filter(isCandidateRejection);
  const summary = withRejections(`${result.selected.length} cluster(s) selected`, rejections);
  const kinds = [
    ["DecisionCreate", "Created", written.created],
    ["DecisionUpdate", "Updated", written.updated],
    ["DecisionDelete", "Deleted", written.deleted],
  ] as const;
  const recorded = kinds
    .filter(([, , names]) => names.size > 0)
    .map(([reason, verb, names]) => events.normal(reason, `${verb} ${some(names)}: ${summary}`));
  if (layout.rescored && result.selected.length > 0) {
    const pairs = layout.wanted.flatMap(({ entries }) =>
      entries.map((each) => `${each.clusterName}:${each.score}`),
    );
    recorded.push(events.normal("ScoreUpdate", pairs.join(" ").slice(0, longestScoreList)));
  }
  await Promise.all(recorded);
}
