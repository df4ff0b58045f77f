// What the console reads of proto/ingot/v1, in Protobuf's JSON. A field at its default is absent,
// and a 64-bit integer is text.

type Int64 = string;
type Time = string;
type Values = Record<string, Value>;

interface Value {
  null?: null;
  text?: string;
  integer?: Int64;
  decimal?: string;
  boolean?: boolean;
  date?: string;
  timestamp?: Time;
  group?: { fields?: Values };
  collection?: { op?: string; items?: Item[] };
  masked?: boolean;
}
interface Item {
  op?: string;
  value?: Value;
  fields?: Values;
}

interface Field {
  name: string;
  shape?: "SHAPE_GROUP" | "SHAPE_COLLECTION";
  type?: string;
  members?: Field[];
  key?: string[];
  values?: string[];
  survive?: string;
  to?: string;
  sensitive?: boolean;
}
interface Model {
  domain: string;
  version?: Int64;
  sources?: { name: string }[];
  fields?: Field[];
  tags?: { name: string }[];
  match?: { learned?: { compare?: { fields: string[]; kind?: string }[]; note?: string } };
}
interface DomainSummary {
  model: Model;
  records?: Int64;
  entities?: Int64;
  quarantined?: Int64;
  reviews?: Int64;
}

interface HubRecord {
  id: string;
  version: Int64;
  state: string;
  links?: string[];
  fields?: Values;
  ended?: { field: string; item: Item; start_time: Time; end_time: Time; by?: string }[];
  ended_left_out?: Int64;
  began?: Record<string, { start_times?: Time[] }>;
  update_time: Time;
  tags?: string[];
}
interface Change {
  version: Int64;
  commit_time: Time;
  kind: string;
  by?: string;
  caller?: string;
  action?: string;
  reason?: string;
  other_record?: string;
  linked?: string[];
  unlinked?: string[];
  fields?: { field: string; before?: Value; after?: Value }[];
  items?: { field: string; before?: Item; after?: Item }[];
  reordered?: string[];
}

interface Claim {
  entity: string;
  value?: Value;
  time?: Time;
  verdict: string;
  lost_to?: string;
}
interface LinkStep {
  kind: string;
  time?: Time;
  rule?: string;
  other?: string;
  actor?: string;
  reason?: string;
  score?: number;
}
interface Explanation {
  record: HubRecord;
  fields?: { field: string; key?: string; claims?: Claim[] }[];
  links?: { entity: string; steps?: LinkStep[] }[];
  truncated?: boolean;
}
interface Share {
  fields: string[];
  level: string;
  bits?: number;
}
interface Score {
  total?: number;
  prior?: number;
  same_source?: number;
  lookalikes?: number;
  shares?: Share[];
  link?: number;
  review?: number;
}
interface ComparisonTrial {
  comparison: { field: string; method: string; threshold?: number };
  value?: string;
  other_value?: string;
  score?: number;
  holds?: boolean;
}
interface Candidate {
  obstacles?: string[];
  rules?: { rule: string; holds?: boolean; review?: boolean; comparisons?: ComparisonTrial[] }[];
  score?: Score;
}

interface Entity {
  source?: string;
  id?: string;
  op?: string;
  fields?: Values;
  time?: Value;
  record?: string;
  line?: Int64;
  unreadable?: { text?: string; reason?: string };
}
interface Problem {
  cause: string;
  field?: string;
  message?: string;
  candidates?: string[];
}
interface EntityResult {
  outcome: string;
  record?: string;
  problem?: Problem;
  notice?: string;
}
interface QuarantineEntry {
  number: Int64;
  entity: Entity;
  problem: Problem;
  arrival_time: Time;
  origin?: string;
}
interface QuarantineFilter {
  cause: string;
  source?: string;
  field?: string;
}
interface QuarantineGroup {
  filter: QuarantineFilter;
  entries: Int64;
}
interface Fixes {
  set: Values;
  remove: string[];
}
interface Review {
  number: Int64;
  kind: string;
  detail?: string;
  create_time: Time;
  record: HubRecord;
  other?: HubRecord;
}
interface Decision {
  actor?: string;
  reason?: string;
  dry_run?: boolean;
  expected_version?: Int64;
  expected_other_version?: Int64;
}

interface Activity {
  start_time: Time;
  created?: Int64;
  updated?: Int64;
  ended?: Int64;
  merged?: Int64;
}
interface Stats {
  records?: Int64;
  sources?: { name: string; entities?: Int64; records?: Int64 }[];
  fields?: { name: string; records?: Int64 }[];
  tags?: { name: string; records?: Int64 }[];
  overlaps?: { first: string; second: string; records?: Int64 }[];
  activity?: Activity[];
  activity_step?: string;
}
interface Channel {
  name: string;
  lag?: Int64;
  lag_start_time?: Time;
  dead_letters?: Int64;
}
interface Caller {
  needs_token?: boolean;
  name?: string;
  grants?: { domain: string; role?: string; source?: string }[];
}

// The response of each RPC.
interface Responses {
  "AccessService/GetCaller": Caller;
  "ErasureService/Erase": {
    records?: { entities?: string[]; merged_records?: string[] }[];
    quarantine_entries?: Int64[];
    former_records?: string[];
    doubtful_entries?: { number: Int64 }[];
  };
  "ErasureService/GetDossier": { parts?: object[]; next_page_token?: string };
  "FeedService/ListChannels": { channels?: Channel[] };
  "HubService/ApplyModel": { created?: boolean };
  "HubService/BatchGetRecords": { records?: Record<string, HubRecord> };
  "HubService/GetRecord": { record: HubRecord };
  "HubService/ListModels": { domains?: DomainSummary[] };
  "QueryService/DiffRecord": { change: Change };
  "QueryService/GetStats": Stats;
  "QueryService/QueryRecords": {
    records?: HubRecord[];
    next_page_token?: string;
    total_size?: Int64;
  };
  "QueryService/SearchRecords": { records?: HubRecord[]; more?: boolean };
  "QueueService/BulkResolveQuarantine": { resolved?: Int64; remaining?: Int64 };
  "QueueService/CountQuarantine": { groups?: QuarantineGroup[] };
  "QueueService/GetQuarantine": { entry: QuarantineEntry };
  "QueueService/GetReview": { review: Review; comparison?: Candidate };
  "QueueService/ListQuarantine": { entries?: QuarantineEntry[]; next_page_token?: string };
  "QueueService/ListReviews": { reviews?: Review[]; next_page_token?: string };
  "QueueService/ResolveQuarantine": { result?: EntityResult };
  "QueueService/ResolveReview": { record: HubRecord };
  "QueueService/UndoReview": { review: Review };
  "StewardService/Edit": { record: HubRecord };
  "StewardService/EndRecord": { record: HubRecord };
  "StewardService/Explain": Explanation;
  "StewardService/ListReferrers": {
    referrers?: { domain: string; fields?: string[]; record: HubRecord }[];
    next_page_token?: string;
  };
  "StewardService/Merge": { record: HubRecord };
  "StewardService/Rematch": { merges?: Int64 };
  "StewardService/RestoreRecord": { record: HubRecord; clashes?: string[] };
  "StewardService/Unlink": { record: HubRecord; other: HubRecord };
  "StewardService/Unmerge": { record: HubRecord; other: HubRecord };
}

// The answers of the routes that take a file.
interface FilePreview {
  rows: number;
  records: number;
  groups: number;
  doubtful_pairs: number;
  problems: number;
  notes: string[];
  has_ids: boolean;
  source: string;
  model: Model;
  model_yaml: string;
  duplicates: Entity[][];
}
interface LoadProgress {
  done: boolean;
  share: number;
  entities: number;
  counts: Record<string, number>;
}
