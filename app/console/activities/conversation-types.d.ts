export type Outcome = "resolved" | "handed_off" | "abandoned";

export interface NamedRecord {
  resource: string;
  id: string;
  label: string;
}

export interface Transcript {
  id: string;
  time: string | null;
  outcome: Outcome | null;
  rating: number | null;
  messages: { role: "customer" | "bot" | "staff"; text: string }[];
  omitted: number;
}

type Counts = Record<Outcome | "total", number>;

export interface Rates extends Counts {
  outcomes: Outcome[];
  gap: string;
  rating: number | null;
  days: (Counts & { day: string })[];
  before_handoff: (NamedRecord & { handed_off: number; total: number })[];
  unanswered: number;
  unused: NamedRecord[];
  unused_total: number;
}
