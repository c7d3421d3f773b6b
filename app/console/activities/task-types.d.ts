/** The `task` activity of the channel pack. */

export interface TaskNode {
  id: string;
  type: "message" | "remember" | "api" | "branch" | "agent" | "handoff";
  text?: string;
  prompt?: string;
  into?: string;
  instruction?: string;
  method?: string;
  url?: string;
  save?: Record<string, string>;
  cases?: { variable: string }[];
  team?: string;
}

export interface Task {
  name: string;
  trigger: string;
  state?: string;
  memory?: Record<string, string>;
  start: string;
  nodes: TaskNode[];
}

export interface Edge {
  node: string;
  label: string;
  target: string | null;
  test?: string | null;
}

export interface Walk {
  path: string[];
  edges: Edge[];
  transcript: { node: string; speaker: "bot" | "customer" | "system"; text: string; ko?: string | null }[];
  outcome: "ended" | "handoff" | "failed" | "waiting";
  team: string | null;
}

export interface Shown {
  task: Task;
  status: "saved" | "new" | "edit";
  folded: boolean;
  errors: string[];
  edges: Edge[] | null;
  edges_before: Edge[] | null;
  changes: { node: string | null; field: string | null; before: any; after: any }[];
  described?: [what: string, before: string, after: string][];
  cases: (Walk & { name: string })[];
  uncovered: Edge[];
}
