/** The views of activities, each exported under its `activityType`. To add one, write a file beside this and add a line. */

export { ChangeSetActivity as change_set } from "./change-set.js";
export { ChannelActivity as channel } from "./channel.js";
export { DiagnosisActivity as diagnosis } from "./diagnosis.js";
export { FileActivity as file } from "./file.js";
export { RunEnded as run_ended } from "./run-ended.js";
export { ComparisonActivity as comparison } from "./comparison.js";
export { FixesActivity as fixes, RecheckActivity as recheck } from "./fixes.js";
export { FleetActivity as fleet, FleetProgress as fleet_progress } from "./fleet.js";
export { SqlActivity as sql } from "./sql.js";
export { TaskActivity as task } from "./task.js";
export { PlanActivity as plan } from "./plan.js";
export { ClaimsActivity as claims } from "./claims.js";
export { ExtractionActivity as extraction } from "./extraction.js";
export { Derivation as derivation } from "./derivation.js";
export { MappingActivity as mapping } from "./mapping.js";
export { HistoryActivity as history } from "./history.js";
export { SelectionActivity as selection, SuggestionActivity as channel_suggestion } from "./selection.js";
export { Waiting as waiting } from "./waiting.js";
export { ScheduleDraft as schedule_draft, ScheduleQueued as schedule_queued, ScheduleRun as schedule_run, SchedulesActivity as schedules } from "./schedule.js";
export { CausesActivity as causes } from "./causes.js";
export { ConversationActivity as conversation } from "./conversation.js";
