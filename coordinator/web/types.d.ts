// What the page uses of the API (docs/http.md) and of dygraphs.

interface Verdict {
  monitor?: string;
  subject?: number | null;
  state: string;
  reason: string;
  value_text?: string | null;
  value_ms?: number | null;
  support?: number | null;
  needed?: number;
  confirmed_ms?: number | null;
}

interface Sensor extends Verdict {
  name: string;
  node: string;
  monitors?: Verdict[];
}

interface Pair extends Verdict {
  sensor: string;
  peer: string;
  node: string;
}

interface Incident {
  incident: number;
  kind: string;
  standing: string;
  text: string;
  sensor: string | null;
  node: string;
  since_ms: number;
  until_ms: number | null;
  muted_until_ms?: number | null;
}

interface FleetNode {
  name: string;
  reach: string;
  heard_ms: number | null;
  problems: string[];
}

interface Picture {
  sampled_ms: number;
  dimensions: string[];
  mean: number[] | null;
  clusters: { weight: number; mean: number[]; covariance: number[][]; outlier: boolean }[];
  sensors_judged: number;
  unusual: { name: string; sample: number[] }[];
  findings: { text: string }[];
}

interface Status {
  version: string;
  time_ms: number;
  started_ms: number;
  epoch_ms: number;
  longest_unnoticed_ms: number;
  store_error: string | null;
  incidents: Incident[];
  sensors: Sensor[];
  pairs: Pair[];
  nodes: FleetNode[];
  gossip: Picture | null;
  traffic: Record<string, { bytes: number; bytes_a_month: number; starting?: boolean }>;
  alerts: { waiting: number; last_error: string | null };
}

interface Member {
  name: string;
  neighbors: number[];
  position: number[] | null;
}

interface Monitor {
  name: string;
  pairs: boolean;
  members: Member[];
}

interface Layout {
  monitors: Monitor[];
  gossip: boolean;
}

declare class Dygraph {
  constructor(element: HTMLElement, data: (Date | number)[][], options: object);
  updateOptions(options: object): void;
}
