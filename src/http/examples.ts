/**
 * GraphiQL's initial tabs. They contain no id, so they work in the demo and in a real project, and they read only
 * the newest runs, so they stay cheap in an old one.
 */
export const EXAMPLES = [
  `# Is the newest release of each journey fit to ship?
# If not, what fell, what changed, and which scenarios broke?
query Review {
  releaseReview {
    decision
    journeys {
      journey { name }
      decision
      findings { kind blocking message }
      changedSettings { name baseline candidate }
      scenarios(change: NEWLY_FAILING, first: 3) {
        totalCount
        nodes { name }
      }
    }
  }
}`,
  `# What got worse in production, for whom, and since when?
# Did the newest release fall on the same criterion?
query Production {
  productionReview {
    status
    findings {
      kind
      message
      since
      segment { key value reference { rate } current { rate } }
      results(first: 3) {
        nodes { evaluatedModelOutput explanation }
      }
      releaseFindings { journey { name } message }
    }
    criteria { app criteria reference { rate } current { rate } }
  }
}`,
  `# At which step do the answers fail, and on what? Worst first.
query FailingStep {
  journeys {
    name
    testRun {
      identifier
      evaluationSummary {
        states {
          state { name }
          passRate { passed failed }
          metrics { name passRate { failed } }
          failedTestCases(first: 1) {
            nodes {
              name
              evaluations(filter: { pass: false }) {
                criteria
                explanation
                turn { content toolsCalled { name output } }
              }
            }
          }
        }
        unplaced
      }
    }
  }
}`,
  `# Both vendors in one query: journeys, paths and test cases
# from Confident AI, and each case's results from Patronus AI.
query OneGraph {
  journeys {
    id
    name
    testRun {
      paths {
        states { name }
        testCases(first: 2) {
          totalCount
          nodes {
            name
            outcome
            evaluations { criteria pass explanation }
          }
        }
      }
    }
  }
}`,
  `# Which path is worst in the newest run?
query WorstPaths {
  journeys {
    name
    testRun {
      identifier
      paths(orderBy: WORST_FIRST) {
        states { name }
        outcomes {
          passRate { passed failed rate lower upper }
        }
      }
    }
  }
}`,
  `# Where do the newest run's conversations stray, and what was said?
query Hotspots {
  journeys {
    name
    testRun {
      conformance {
        followRate { rate }
        hotspots {
          count
          divergence {
            from { name }
            expected { name }
            actual { name }
          }
          testCases(first: 1) {
            nodes {
              conversation {
                turns { role content state { name } }
              }
            }
          }
        }
      }
    }
  }
}`,
  `# Where do the vendors disagree in the newest run, and why?
query Disagreements {
  journeys {
    name
    testRun {
      evaluationSummary {
        linked
        unlinked
        agreement {
          kappa
          onlyConfidentPassed
          onlyPatronusPassed
          disagreements(first: 3) {
            nodes {
              name
              outcome
              conversation { metrics { name success reason } }
              evaluations { criteria pass explanation }
            }
          }
        }
      }
    }
  }
}`,
  `# Did the last run regress?
query Regression {
  journeys {
    name
    compare {
      verdict
      baselineRun { identifier }
      candidateRun { identifier }
      difference
      lower
      upper
      paths {
        states { name }
        verdict
        baseline { rate }
        candidate { rate }
        adjustedPValue
      }
    }
  }
}`,
  `# The newest failures in Patronus, and the way back to
# the conversations that they came from.
query LatestFailures {
  evaluationResults(filter: { pass: false }, first: 10) {
    nodes {
      createdAt
      criteria
      explanation
      testCase { name journey { name } }
    }
    pageInfo { hasNextPage endCursor }
  }
}`,
];
