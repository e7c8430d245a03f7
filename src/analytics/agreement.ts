interface AgreementTable {
  bothPassed: number;
  bothFailed: number;
  onlyConfidentPassed: number;
  onlyPatronusPassed: number;
}

export interface Agreement<T> extends AgreementTable {
  kappa: number | null;
  /** In input order. */
  disagreements: T[];
}

/** One failure fails the test case. Having no results is not a pass. */
export function getPatronusVerdict(judgements: readonly { pass: boolean | null }[]): boolean | null {
  let verdict: true | null = null;
  for (const { pass } of judgements) {
    if (pass === false) return false;
    if (pass === true) verdict = true;
  }
  return verdict;
}

/** Covers only the test cases that have a verdict from both vendors. */
export function computeAgreement<T>(
  cases: readonly T[],
  confident: (testCase: T) => boolean | null,
  patronus: (testCase: T) => boolean | null,
): Agreement<T> {
  const table = { bothPassed: 0, bothFailed: 0, onlyConfidentPassed: 0, onlyPatronusPassed: 0 };
  const disagreements: T[] = [];
  for (const testCase of cases) {
    const confidentPassed = confident(testCase);
    const patronusPassed = patronus(testCase);
    if (confidentPassed === null || patronusPassed === null) continue;

    if (confidentPassed && patronusPassed) table.bothPassed++;
    else if (confidentPassed) table.onlyConfidentPassed++;
    else if (patronusPassed) table.onlyPatronusPassed++;
    else table.bothFailed++;
    if (confidentPassed !== patronusPassed) disagreements.push(testCase);
  }
  return { ...table, kappa: computeCohensKappa(table), disagreements };
}

/** Uses integer arithmetic up to the final division, so that the test for an expected agreement of 1 is exact. */
function computeCohensKappa(table: AgreementTable): number | null {
  const { bothPassed, bothFailed, onlyConfidentPassed, onlyPatronusPassed } = table;
  const chanceDisagreement =
    (bothPassed + onlyConfidentPassed) * (bothFailed + onlyConfidentPassed) +
    (bothPassed + onlyPatronusPassed) * (bothFailed + onlyPatronusPassed);
  if (chanceDisagreement === 0) return null;
  return (2 * (bothPassed * bothFailed - onlyConfidentPassed * onlyPatronusPassed)) / chanceDisagreement;
}
