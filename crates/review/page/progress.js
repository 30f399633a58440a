// Says how far the review has come.

import { api, query } from "./api.js";
import { $, percent, words } from "./text.js";

export async function showProgress(filter, colleagues) {
  const { run, reviewer, total, decided, reasons, sample } = await api(`progress?${query(filter)}`);
  const left = total - decided;
  $("run").textContent = run;
  $("reviewer").placeholder = reviewer;
  $("filters").hidden = Boolean(sample);
  $("count").textContent = `${decided.toLocaleString()} of ${total.toLocaleString()} decided${sample ? ` · ${sample.wrong} wrong` : ""}`;
  Object.assign($("bar"), { max: total || 1, value: decided });
  for (const [reason, count] of Object.entries(reasons)) {
    const option = [...$("reason").options].find(({ value }) => value === reason) ?? $("reason").appendChild(new Option("", reason));
    option.textContent = `${words(reason)} (${count.toLocaleString()})`;
  }
  $("reason").value = filter.reason ?? "";
  const taken = colleagues ? ", as far as nobody else has them open" : "";
  const advice = left ? `Press N to go back to the ${left} that are undecided${taken}.` : "Every decision is saved, and ninefold export will use it.";
  const bound = sample && `With 95% confidence, at most ${percent(sample.at_most)} of the solved grids are wrong${left ? ", counting those as wrong" : ""}.`;
  $("done").firstChild.textContent = left ? "That was the last one" : "Nothing is left to review";
  $("done").lastChild.textContent = [advice, bound].filter(Boolean).join(" ");
  return { total, decided };
}
