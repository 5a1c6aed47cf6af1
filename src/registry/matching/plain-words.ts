// The words of a plan that do not say what it is about.
import { onFirstUse } from "../../core/on-first-use.ts";
import { stemsIn } from "../terms.ts";

/** Words for how work is done, rather than to what. */
const actions = onFirstUse(
  () =>
    new Set(
      stemsIn(`add fix support use allow improve update remove make ensure handle correct correctly avoid new feat
    refactor perf only instead more better properly now issue bug test case change implement introduce`),
    ),
);

/** Words that help to find code, though two plans that share them have nothing in common. */
const fillers = onFirstUse(
  () =>
    new Set(
      stemsIn(`task work job ticket todo item step plan assigned given next first second last thing stuff problem
    run check verify review investigate look read write edit modify apply create build delete drop rename move
    replace rewrite rework tidy clean cleanup up out simplify finish complete continue start do done get set put
    enable provide address resolve adjust tweak bump upgrade commit push merge rebase branch pr pull feedback
    lint linter eslint format formatter prettier style typo spelling comment doc docs documentation document
    readme changelog entry note dependency package version release unit integration coverage suite ci
    failing failure broken flaky pass error warning type missing unused dead old existing current
    code codebase project repo repository file folder module function method class helper logic feature
    functionality endpoint route request handler api call service system app application
    all any some each every other few small minor quick simple basic general main remaining necessary needed
    per via about after before again across through over just please sure everything
    against between without within while during until under where how what go let now too very`),
    ),
);

export function isAction(stem: string): boolean {
  return actions().has(stem);
}

/** Whether a stem says what a plan is about. */
export function isSubjectStem(stem: string): boolean {
  return !actions().has(stem) && !fillers().has(stem);
}
