/** The API's shapes, as far as the console reads them. */

export type Language = "en" | "ko";
export type Page<T> = { items: T[]; total: number; next: string | null };

export interface Me {
  user: string;
  role: string;
  model: string | null;
  pack: string;
  environments: string[];
  resources: string[];
  editable: string[];
  commands: { name: string; usage: string; description: Record<Language, string> }[];
  examples: string[];
}

export interface Channel {
  id: string;
  name: string;
}

export interface Usage {
  model_calls: number;
  input_tokens: number;
  cached_tokens: number;
  output_tokens: number;
  estimated_tokens: number;
  cost: number | null;
}

export interface Chat {
  id: string;
  title: string;
  channel: string | null;
  channel_name: string | null;
  channels: string[];
  environment: string;
  run: string | null;
  awaiting_approval: boolean;
  unread?: boolean;
  usage: Usage | null;
  updated_at: string;
}

export interface Sheet {
  name: string;
  header_row: number | null;
  columns: string[];
  rows: number;
  hidden: boolean;
  notes: string[];
}

export interface StoredFile {
  id: string;
  name: string;
  size: number;
  kind?: string;
  sheets?: Sheet[];
}

export interface Metadata {
  run?: string;
  step?: string;
  covers?: string;
  cut?: string;
  source?: string;
  files?: StoredFile[];
}

export interface ToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

/** An AG-UI message. `content` is text, except in an activity. */
export interface Message {
  id: string;
  role: "user" | "assistant" | "tool" | "activity";
  content?: any;
  toolCalls?: ToolCall[];
  toolCallId?: string;
  error?: string;
  activityType?: string;
  metadata?: Metadata;
}

type Text = { messageId: string; metadata?: Metadata };
export type StreamEvent =
  | { type: "MESSAGES_SNAPSHOT"; messages: Message[] }
  | { type: "RUN_STARTED"; runId: string }
  | { type: "RUN_FINISHED"; outcome?: { type: string } }
  | { type: "RUN_ERROR"; code: string; message: string }
  | ({ type: "TEXT_MESSAGE_START" } & Text)
  | ({ type: "TEXT_MESSAGE_CONTENT"; delta: string } & Text)
  | ({ type: "TEXT_MESSAGE_END" } & Text)
  | { type: "TOOL_CALL_START"; toolCallId: string; toolCallName: string; metadata?: Metadata }
  | { type: "TOOL_CALL_ARGS"; toolCallId: string; delta: string }
  | { type: "TOOL_CALL_RESULT"; messageId: string; toolCallId: string; content: string; metadata?: Metadata & { error?: string } }
  | { type: "ACTIVITY_SNAPSHOT"; messageId: string; activityType: string; content: any }
  | { type: "CUSTOM"; name: string };

export type ItemStatus = "pending" | "sending" | "done" | "failed" | "unknown" | "unchanged" | "skipped" | "quarantined";
export type Action = "create" | "update" | "delete" | "call";

/** What a change set does in one of its channels. */
export interface Part {
  id: string;
  channel: string;
  channel_name: string;
  status: ChangeSet["status"] | "waiting" | "unchanged" | "skipped" | "unread";
  counts: Record<ItemStatus, number>;
  detail: string | null;
}

export interface ChangeSet {
  id: string;
  status: "proposed" | "applying" | "applied" | "partial" | "undone" | "rejected" | "expired";
  digest: string;
  revision: number;
  undone: number;
  waiting: { ahead: number; detail: string } | null;
  counts: Record<ItemStatus, number>;
  actions: Record<Action, number>;
  title: string;
  kind: string;
  chat_id: string | null;
  proposer: string;
  approver: string | null;
  channel: string;
  channel_name: string | null;
  environment: string;
  resource: string | null;
  warnings: string[];
  pause: { code: string; detail: string } | null;
  undo_of: string | null;
  /** These two are empty for one channel, and absent from a card that an earlier release logged. */
  parts?: Part[];
  groups?: { kind: "same" | "different" | "unchanged" | "skipped" | "unread"; channels: string[]; actions: Record<Action, number> }[];
  needs_second_approver: boolean;
  can: Record<"approve" | "reject" | "revise" | "send_rest" | "retry" | "stop" | "undo" | "decide", boolean>;
  created_at: string;
  expires_at: string;
}

export interface Item {
  index: number;
  channel: string;
  channel_name: string;
  status: ItemStatus;
  action: Action | "none";
  resource: string | null;
  label: string;
  method: string | null;
  path: string | null;
  query: Record<string, unknown> | null;
  body: unknown;
  before: Record<string, unknown> | null;
  after: Record<string, unknown> | null;
  changed: string[];
  differences: { name: string; before: string; after: string }[];
  source: { sheet: string; row: number }[];
  problems: { field: string | null; column: string | null; cell: string | null; reason: string; choices: string[] }[];
  values: Record<string, string>;
  confidence: number | null;
  reason: string | null;
  inferred: boolean;
  reversible: boolean;
  links: string[];
  was: Pick<Item, "status" | "action" | "values"> | null;
}

export interface Finding {
  id: string;
  check: string;
  severity: "critical" | "warning" | "info";
  message: string;
  evidence: string;
  advice: string;
  fix: { label: string } | null;
}

export interface Diagnosis {
  channel: string;
  name: string;
  environment: string;
  resources: { name: string; total: number; active: number; examples: string[]; complete: boolean }[];
  unread: { resource: string; reason: string }[];
  skipped: { check: string; reason: string }[];
  findings: Finding[];
}

/** What every activity view is given. `session.send(text)` sends a chat message. */
export interface ActivityProps<Content> {
  content: Content;
  session: import("./state/session.js").Session;
  /** Nothing follows it in the chat. */
  last: boolean;
}
