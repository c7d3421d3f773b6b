// Does one job through the official TypeScript client, and prints what it saw. Arguments: URL, key, mode.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url, key, mode] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
const requestInit = { headers: { Authorization: `Bearer ${key}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));

const call = (name, given) => client.callTool({ name, arguments: given });
const { tools } = await client.listTools();
const listed = await call("list_channels", { query: "1010-1011" });
const channels = listed.structuredContent.items.map((each) => each.id);
await call("upload_file", { name: "typed.csv", text: `title,instruction\nTyped ${mode},안녕하세요\n` });
const sql = "INSERT INTO api.rules (title, instruction) SELECT title, instruction FROM typed";
const [proposed, refused] = await Promise.all([call("propose_changes", { sql, channels }), call("query_tables", { sql: "SELEC", channels })]);
const followed = await call("get_change", { change_id: proposed.structuredContent.change.id, items: "all" });
console.log(JSON.stringify({ version: client.getNegotiatedProtocolVersion(), tools, proposed, refused, followed }));
await client.close();
