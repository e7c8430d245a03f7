// The project's goals for speed. Each is a ratio within one run, or a plain bound on evalgraph's own figure.
import { figure } from '../harness/report.js';
import { workloads } from './workloads.js';

const PEERS = ['mercurius', 'tailcall'];

const throughput = (peers, atLeast) => ({
  label: 'req/s',
  key: 'requestsPerSecond',
  peers,
  best: Math.max,
  atLeast,
});
const cost = (label, key, peers, atMost) => ({ label, key, peers, best: Math.min, atMost });

const SPEED = {
  small: [throughput(PEERS, 0.65), { label: 'start ms', key: 'startMs', atMost: 1000 }],
  large: [throughput(PEERS, 2)],
  search: [throughput(PEERS, 0.8)],
  join: [
    cost('p50 ms', 'p50Ms', ['mercurius'], 1 / 5),
    cost('CPU ms/req', 'cpuMsPerRequest', PEERS, 1.2),
    { label: 'calls/req', key: 'callsPerRequest', atMost: 6 },
  ],
  'join-busy': [cost('p50 ms', 'p50Ms', ['mercurius'], 1.05)],
  dashboard: [throughput(PEERS, 2)],
};

function judge({ label, key, peers, best, atLeast = 0, atMost = Infinity }, rows) {
  const ours = rows.find(({ gateway }) => gateway === 'evalgraph');
  const rivals = rows.filter(({ gateway }) => peers?.includes(gateway));
  if (!ours || (peers && rivals.length === 0)) return [];

  const bar = peers ? best(...rivals.map((row) => row[key])) : 1;
  const reached = ours[key] / bar;
  const unit = peers ? 'x' : '';
  const partial = rivals.length < peers?.length ? ` (${rivals.length} of ${peers.length} peers ran)` : '';
  return {
    workload: ours.workload,
    figure: label,
    against: peers ? rivals.find((row) => row[key] === bar).gateway + partial : '-',
    target: (atLeast ? `at least ${atLeast}` : `at most ${atMost}`) + unit,
    reached: figure(reached, peers ? 2 : 1) + unit,
    result: reached >= atLeast && reached <= atMost ? 'met' : 'missed',
  };
}

/** Each target that the medians can decide, against the best of the peers that it names. */
export const judgeTargets = (medians) =>
  Object.keys(workloads).flatMap((name) => {
    const rows = medians.filter(({ workload }) => workload === name);
    return SPEED[name].flatMap((target) => judge(target, rows));
  });
