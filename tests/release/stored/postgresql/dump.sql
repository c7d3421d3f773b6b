SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);


CREATE TABLE public.audit (
    id bigint NOT NULL,
    at double precision NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    environment text,
    channel text,
    chat_id text,
    run_id text,
    change_id text,
    method text,
    path text,
    outcome text,
    status integer,
    reason text
);


CREATE SEQUENCE public.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.audit_id_seq OWNED BY public.audit.id;


CREATE TABLE public.change_items (
    change_id text NOT NULL,
    "position" integer NOT NULL,
    status text NOT NULL,
    action text NOT NULL,
    resource text,
    plan text NOT NULL,
    record_id text,
    result json,
    echo json,
    code text,
    reason text,
    inferred boolean DEFAULT false NOT NULL,
    attempt integer DEFAULT 0 NOT NULL
);


CREATE TABLE public.change_sets (
    id text NOT NULL,
    chat_id text NOT NULL,
    run_id text,
    kind text NOT NULL,
    title text NOT NULL,
    status text NOT NULL,
    digest text NOT NULL,
    size integer NOT NULL,
    ordered boolean NOT NULL,
    principal json NOT NULL,
    approver text,
    environment text NOT NULL,
    channel text NOT NULL,
    channel_name text NOT NULL,
    language text NOT NULL,
    resource text,
    notes json NOT NULL,
    cautions json NOT NULL,
    also_read json NOT NULL,
    pause json,
    undo_of text,
    apply_run text,
    turn integer,
    created_at double precision NOT NULL,
    expires_at double precision NOT NULL
);


CREATE TABLE public.chats (
    id text NOT NULL,
    owner text NOT NULL,
    thread text,
    title text NOT NULL,
    environment text NOT NULL,
    channel text,
    channel_name text,
    also_read json NOT NULL,
    language text NOT NULL,
    notices text DEFAULT ''::text NOT NULL,
    told text DEFAULT ''::text NOT NULL,
    history_start integer DEFAULT 0 NOT NULL,
    run_id text,
    lease text,
    lease_until double precision,
    run_count integer DEFAULT 0 NOT NULL,
    model_calls bigint DEFAULT '0'::bigint NOT NULL,
    input_tokens bigint DEFAULT '0'::bigint NOT NULL,
    cached_tokens bigint DEFAULT '0'::bigint NOT NULL,
    output_tokens bigint DEFAULT '0'::bigint NOT NULL,
    estimated_tokens bigint DEFAULT '0'::bigint NOT NULL,
    created_at double precision NOT NULL,
    updated_at double precision NOT NULL
);


CREATE TABLE public.credentials (
    id text NOT NULL,
    hash text NOT NULL,
    kind text NOT NULL,
    owner text NOT NULL,
    principal json NOT NULL,
    created_at double precision NOT NULL,
    expires_at double precision,
    revoked_at double precision
);


CREATE TABLE public.events (
    chat_id text NOT NULL,
    seq integer NOT NULL,
    run_id text NOT NULL,
    step text NOT NULL,
    kind text NOT NULL,
    data json NOT NULL
);


CREATE TABLE public.file_metadata (
    file_id text NOT NULL,
    name text NOT NULL,
    value json NOT NULL
);


CREATE TABLE public.files (
    id text NOT NULL,
    chat_id text NOT NULL,
    owner text NOT NULL,
    name text NOT NULL,
    size bigint NOT NULL,
    kind text NOT NULL,
    origin text NOT NULL,
    sheets json,
    created_at double precision NOT NULL
);


CREATE TABLE public.judged_days (
    day integer NOT NULL
);


CREATE TABLE public.processes (
    id text NOT NULL,
    secret text NOT NULL,
    files text NOT NULL,
    alive_until double precision NOT NULL
);


CREATE TABLE public.ratings (
    run_id text NOT NULL,
    chat_id text NOT NULL,
    thumb text,
    judge text,
    scores json
);


CREATE TABLE public.runs (
    id text NOT NULL,
    chat_id text NOT NULL,
    number integer NOT NULL,
    owner text NOT NULL,
    principal json NOT NULL,
    kind text NOT NULL,
    message_id text,
    input json NOT NULL,
    status text NOT NULL,
    cancel boolean NOT NULL,
    resumable boolean NOT NULL,
    first_seq integer,
    channel text,
    model_calls bigint DEFAULT '0'::bigint NOT NULL,
    input_tokens bigint DEFAULT '0'::bigint NOT NULL,
    cached_tokens bigint DEFAULT '0'::bigint NOT NULL,
    output_tokens bigint DEFAULT '0'::bigint NOT NULL,
    estimated_tokens bigint DEFAULT '0'::bigint NOT NULL,
    created_at double precision NOT NULL,
    ended_at double precision
);


CREATE TABLE public.search_parts (
    file_id text NOT NULL,
    number integer NOT NULL,
    is_last boolean NOT NULL,
    passages text NOT NULL
);


CREATE TABLE public.search_vectors (
    scope text NOT NULL,
    hash text NOT NULL,
    expires_at double precision,
    vector bytea NOT NULL
);


CREATE TABLE public.upstream_tokens (
    key text NOT NULL,
    sealed text,
    version integer DEFAULT 0 NOT NULL,
    refreshing_until double precision DEFAULT '0'::double precision NOT NULL
);


CREATE TABLE public.workspace (
    chat_id text NOT NULL,
    kind text NOT NULL,
    key text NOT NULL,
    record json NOT NULL
);


ALTER TABLE ONLY public.audit ALTER COLUMN id SET DEFAULT nextval('public.audit_id_seq'::regclass);


INSERT INTO public.alembic_version VALUES ('0001');


INSERT INTO public.audit VALUES (1, 1798514713.828694, 'mina', 'asked', 'sandbox', '1001', 'chat_e3cc1a71b8e1d149', 'run_931cf75c326a88cd', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (2, 1798514713.7792325, 'mina', 'call', 'sandbox', NULL, NULL, NULL, NULL, 'GET', '/channels', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (3, 1798514714.14597, 'mina', 'asked', 'sandbox', '1001', 'chat_e3cc1a71b8e1d149', 'run_993afff0fe992fb6', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (4, 1798514714.175299, 'mina', 'asked', 'sandbox', '1001', 'chat_e3cc1a71b8e1d149', 'run_efa6e32de59cca72', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (5, 1798514714.2897277, 'mina', 'asked', 'sandbox', '1001', 'chat_6993a29a923f7d05', 'run_ac2e7b35d1a5636e', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (6, 1798514714.3153288, 'mina', 'asked', 'sandbox', NULL, 'chat_6fd5de65db8d7232', 'run_63ff404a33741f8b', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (7, 1798514714.7551098, 'mina', 'asked', 'sandbox', '1001', 'chat_56d8926f8f661a48', 'run_b325f592a943b6eb', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (8, 1798514714.8139954, 'mina', 'proposed', 'sandbox', '1001', 'chat_56d8926f8f661a48', 'run_b325f592a943b6eb', 'chg_5924c7a74b68b8ac', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (9, 1798514714.8579602, 'mina', 'approved', 'sandbox', '1001', 'chat_56d8926f8f661a48', NULL, 'chg_5924c7a74b68b8ac', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (10, 1798514715.031622, 'mina', 'call', 'sandbox', '1001', 'chat_56d8926f8f661a48', 'run_9699d5ad2f489f5b', 'chg_5924c7a74b68b8ac', 'POST', '/channels/1001/knowledge', 'ok', 201, NULL);
INSERT INTO public.audit VALUES (11, 1798514715.0447435, 'mina', 'call', 'sandbox', '1001', 'chat_56d8926f8f661a48', 'run_9699d5ad2f489f5b', 'chg_5924c7a74b68b8ac', 'POST', '/channels/1001/knowledge', 'ok', 201, NULL);
INSERT INTO public.audit VALUES (12, 1798514715.0610802, 'mina', 'call', 'sandbox', '1001', 'chat_56d8926f8f661a48', 'run_9699d5ad2f489f5b', 'chg_5924c7a74b68b8ac', 'PATCH', '/channels/1001/knowledge/knowledge_100101', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (13, 1798514715.0831099, 'mina', 'applied', 'sandbox', '1001', 'chat_56d8926f8f661a48', 'run_9699d5ad2f489f5b', 'chg_5924c7a74b68b8ac', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (14, 1798514714.2134867, 'mina', 'call', 'sandbox', '1001', 'chat_e3cc1a71b8e1d149', 'run_efa6e32de59cca72', NULL, 'GET', '/channels/1001/rules', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (15, 1798514714.5852797, 'mina', 'call', 'sandbox', '1001', 'chat_6fd5de65db8d7232', 'run_63ff404a33741f8b', NULL, 'GET', '/channels/1001/rules', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (16, 1798514714.6087594, 'mina', 'call', 'sandbox', '1001', 'chat_6fd5de65db8d7232', 'run_63ff404a33741f8b', NULL, 'GET', '/channels/1001/teams', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (17, 1798514714.6174815, 'mina', 'call', 'sandbox', '1001', 'chat_6fd5de65db8d7232', 'run_63ff404a33741f8b', NULL, 'GET', '/channels/1001/tasks', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (18, 1798514714.6335962, 'mina', 'call', 'sandbox', '1001', 'chat_6fd5de65db8d7232', 'run_63ff404a33741f8b', NULL, 'GET', '/channels/1001/knowledge', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (19, 1798514714.640061, 'mina', 'call', 'sandbox', '1001', 'chat_6fd5de65db8d7232', 'run_63ff404a33741f8b', NULL, 'GET', '/channels/1001/settings', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (20, 1798514714.6523216, 'mina', 'call', 'sandbox', '1004', 'chat_6fd5de65db8d7232', 'run_63ff404a33741f8b', NULL, 'GET', '/channels/1004/settings', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (21, 1798514714.6527128, 'mina', 'call', 'sandbox', '1004', 'chat_6fd5de65db8d7232', 'run_63ff404a33741f8b', NULL, 'GET', '/channels/1004/rules', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (22, 1798514714.6808426, 'mina', 'call', 'sandbox', '1004', 'chat_6fd5de65db8d7232', 'run_63ff404a33741f8b', NULL, 'GET', '/channels/1004/teams', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (23, 1798514714.6846855, 'mina', 'call', 'sandbox', '1004', 'chat_6fd5de65db8d7232', 'run_63ff404a33741f8b', NULL, 'GET', '/channels/1004/knowledge', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (24, 1798514714.6855104, 'mina', 'call', 'sandbox', '1004', 'chat_6fd5de65db8d7232', 'run_63ff404a33741f8b', NULL, 'GET', '/channels/1004/tasks', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (25, 1798514714.7982388, 'mina', 'call', 'sandbox', '1001', 'chat_56d8926f8f661a48', 'run_b325f592a943b6eb', NULL, 'GET', '/channels/1001/knowledge', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (26, 1798514714.9385717, 'mina', 'call', 'sandbox', '1001', 'chat_56d8926f8f661a48', 'run_9699d5ad2f489f5b', NULL, 'GET', '/channels/1001/knowledge', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (27, 1798514714.9912179, 'mina', 'call', 'sandbox', '1001', 'chat_56d8926f8f661a48', 'run_9699d5ad2f489f5b', NULL, 'GET', '/channels/1001/knowledge/knowledge_100101', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (28, 1798514715.1158187, 'mina', 'asked', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_4e992081e433e3fc', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (29, 1798514715.2932827, 'mina', 'asked', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_384421ac40f139bd', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (30, 1798514715.66583, 'mina', 'proposed', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_384421ac40f139bd', 'chg_c7d7f55be89d38fe', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (31, 1798514715.7043898, 'mina', 'asked', 'sandbox', '1004', 'chat_5ba1e59b4b02d983', 'run_5746851c4c8939b0', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (32, 1798514715.761738, 'mina', 'proposed', 'sandbox', '1004', 'chat_5ba1e59b4b02d983', 'run_5746851c4c8939b0', 'chg_70a3b00f128c565a', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (33, 1798514715.8220532, 'mina', 'asked', 'sandbox', '1003', 'chat_5760ad6104f04d27', 'run_81abcec422d7e633', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (34, 1798514715.8724217, 'mina', 'proposed', 'sandbox', '1003', 'chat_5760ad6104f04d27', 'run_81abcec422d7e633', 'chg_6a681ac7d7518062', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (35, 1798514715.8980865, 'mina', 'approved', 'sandbox', '1003', 'chat_5760ad6104f04d27', NULL, 'chg_6a681ac7d7518062', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (36, 1798514716.0293992, 'mina', 'call', 'sandbox', '1003', 'chat_5760ad6104f04d27', 'run_18d6ca65d0bd9cc5', 'chg_6a681ac7d7518062', 'POST', '/channels/1003/rules', 'ok', 201, NULL);
INSERT INTO public.audit VALUES (37, 1798514716.0325844, 'mina', 'call', 'sandbox', '1003', 'chat_5760ad6104f04d27', 'run_18d6ca65d0bd9cc5', 'chg_6a681ac7d7518062', 'POST', '/channels/1003/rules', 'ok', 201, NULL);
INSERT INTO public.audit VALUES (38, 1798514716.062722, 'mina', 'call', 'sandbox', '1003', 'chat_5760ad6104f04d27', 'run_18d6ca65d0bd9cc5', 'chg_6a681ac7d7518062', 'POST', '/channels/1003/rules', 'ok', 201, NULL);
INSERT INTO public.audit VALUES (39, 1798514715.266534, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_4e992081e433e3fc', NULL, 'GET', '/channels/1002/knowledge', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (40, 1798514715.2685018, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_4e992081e433e3fc', NULL, 'GET', '/channels/1002/teams', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (41, 1798514715.2728906, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_4e992081e433e3fc', NULL, 'GET', '/channels/1002/rules', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (42, 1798514715.2733452, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_4e992081e433e3fc', NULL, 'GET', '/channels/1002/settings', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (43, 1798514715.274223, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_4e992081e433e3fc', NULL, 'GET', '/channels/1002/tasks', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (44, 1798514715.4370213, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_384421ac40f139bd', NULL, 'GET', '/channels/1002/knowledge', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (45, 1798514715.4376786, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_384421ac40f139bd', NULL, 'GET', '/channels/1002/tasks', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (46, 1798514715.4390728, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_384421ac40f139bd', NULL, 'GET', '/channels/1002/rules', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (47, 1798514715.4415362, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_384421ac40f139bd', NULL, 'GET', '/channels/1002/teams', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (48, 1798514715.4454367, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_384421ac40f139bd', NULL, 'GET', '/channels/1002/settings', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (49, 1798514715.5062728, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_384421ac40f139bd', NULL, 'GET', '/channels/1002/settings', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (50, 1798514715.5440633, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_384421ac40f139bd', NULL, 'GET', '/channels/1002/rules', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (51, 1798514715.5788984, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_384421ac40f139bd', NULL, 'GET', '/channels/1002/knowledge', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (52, 1798514715.616505, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_384421ac40f139bd', NULL, 'GET', '/channels/1002/teams', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (53, 1798514715.651424, 'mina', 'call', 'sandbox', '1002', 'chat_49d37c6e5b13c383', 'run_384421ac40f139bd', NULL, 'GET', '/channels/1002/tasks', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (54, 1798514715.7506082, 'mina', 'call', 'sandbox', '1004', 'chat_5ba1e59b4b02d983', 'run_5746851c4c8939b0', NULL, 'GET', '/channels/1004/knowledge', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (55, 1798514715.8630757, 'mina', 'call', 'sandbox', '1003', 'chat_5760ad6104f04d27', 'run_81abcec422d7e633', NULL, 'GET', '/channels/1003/rules', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (56, 1798514715.9539983, 'mina', 'call', 'sandbox', '1003', 'chat_5760ad6104f04d27', 'run_18d6ca65d0bd9cc5', NULL, 'GET', '/channels/1003/rules', 'ok', 200, NULL);
INSERT INTO public.audit VALUES (61, 1798514717.645687, 'mina', 'partial', 'sandbox', '1003', 'chat_5760ad6104f04d27', 'run_18d6ca65d0bd9cc5', 'chg_6a681ac7d7518062', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.audit VALUES (57, 1798514717.6114054, 'mina', 'call', 'sandbox', '1003', 'chat_5760ad6104f04d27', 'run_18d6ca65d0bd9cc5', 'chg_6a681ac7d7518062', 'POST', '/channels/1003/rules', 'unknown', 502, 'The API answered 502: Bad gateway.');
INSERT INTO public.audit VALUES (58, 1798514717.6246097, 'mina', 'call', 'sandbox', '1003', 'chat_5760ad6104f04d27', 'run_18d6ca65d0bd9cc5', 'chg_6a681ac7d7518062', 'POST', '/channels/1003/rules', 'unknown', 502, 'The API answered 502: Bad gateway.');
INSERT INTO public.audit VALUES (59, 1798514717.6265914, 'mina', 'call', 'sandbox', '1003', 'chat_5760ad6104f04d27', 'run_18d6ca65d0bd9cc5', 'chg_6a681ac7d7518062', 'POST', '/channels/1003/rules', 'unknown', 502, 'The API answered 502: Bad gateway.');
INSERT INTO public.audit VALUES (60, 1798514717.6285448, 'mina', 'call', 'sandbox', '1003', 'chat_5760ad6104f04d27', 'run_18d6ca65d0bd9cc5', 'chg_6a681ac7d7518062', 'POST', '/channels/1003/rules', 'unknown', 502, 'The API answered 502: Bad gateway.');


INSERT INTO public.change_items VALUES ('chg_5924c7a74b68b8ac', 3, 'quarantined', 'none', 'knowledge', '{"label":"\ub2f5\uc774 \uc5c6\ub294 \uc9c8\ubb38","flaws":[["body is required","body","\ub2f5\ubcc0","B5"]],"wanted":{"resource":"knowledge","values":{"title":"\ub2f5\uc774 \uc5c6\ub294 \uc9c8\ubb38"},"source":[["\uc9c8\ubb38",5]],"file_id":"file_f53bed20d00b09cc","texts":{"body":""},"columns":{"title":["\uc9c8\ubb38","A"],"body":["\ub2f5\ubcc0","B"]}}}', NULL, NULL, NULL, 'invalid', 'B5 (답변): body is required', false, 0);
INSERT INTO public.change_items VALUES ('chg_5924c7a74b68b8ac', 1, 'done', 'create', 'knowledge', '{"label":"\ubc30\uc1a1 \uae30\uac04","method":"POST","path":"/channels/1001/knowledge","reversible":true,"wanted":{"resource":"knowledge","values":{"title":"\ubc30\uc1a1 \uae30\uac04","body":"\uc774\ud2c0"},"source":[["\uc9c8\ubb38",3]],"file_id":"file_f53bed20d00b09cc"}}', 'knowledge_c341adb3d441', '{"id":"knowledge_c341adb3d441","title":"\ubc30\uc1a1 \uae30\uac04","body":"\uc774\ud2c0","kind":"article","state":"published","enabled":true,"folder":null,"description":null,"url":null,"crawl":null}', NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_5924c7a74b68b8ac', 2, 'done', 'create', 'knowledge', '{"label":"\ubc18\ud488 \ube44\uc6a9","method":"POST","path":"/channels/1001/knowledge","reversible":true,"wanted":{"resource":"knowledge","values":{"title":"\ubc18\ud488 \ube44\uc6a9","body":"\ubb34\ub8cc"},"source":[["\uc9c8\ubb38",4]],"file_id":"file_f53bed20d00b09cc"}}', 'knowledge_4055edf5c753', '{"id":"knowledge_4055edf5c753","title":"\ubc18\ud488 \ube44\uc6a9","body":"\ubb34\ub8cc","kind":"article","state":"published","enabled":true,"folder":null,"description":null,"url":null,"crawl":null}', NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_5924c7a74b68b8ac', 0, 'done', 'update', 'knowledge', '{"label":"Returns policy","method":"PATCH","path":"/channels/1001/knowledge/knowledge_100101","body":{"body":"\uc0c8 \ub2f5\ubcc0\uc785\ub2c8\ub2e4"},"before":{"id":"knowledge_100101","title":"Returns policy","body":"Unused items can be returned within seven days of delivery. Refunds take three working days.","kind":"article","state":"published","enabled":true,"folder":"Policies","description":null,"url":null,"crawl":null},"changed":["body"],"reversible":true,"wanted":{"resource":"knowledge","values":{"title":"Returns policy","body":"\uc0c8 \ub2f5\ubcc0\uc785\ub2c8\ub2e4"},"source":[["\uc9c8\ubb38",2]],"file_id":"file_f53bed20d00b09cc"}}', 'knowledge_100101', '{"id":"knowledge_100101","title":"Returns policy","body":"\uc0c8 \ub2f5\ubcc0\uc785\ub2c8\ub2e4","kind":"article","state":"published","enabled":true,"folder":"Policies","description":null,"url":null,"crawl":null}', NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_c7d7f55be89d38fe', 0, 'pending', 'update', 'settings', '{"label":"settings","method":"PATCH","path":"/channels/1002/settings","body":{"bot_enabled":true},"before":{"bot_enabled":false,"bot_name":"Helper","language":"en","greeting":"Hello! How can I help you today?"},"changed":["bot_enabled"],"reversible":true,"wanted":{"resource":"settings","values":{"bot_enabled":true}}}', '', NULL, NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_c7d7f55be89d38fe', 1, 'pending', 'update', 'rules', '{"label":"Talk to a person / The customer asks for a person","method":"PATCH","path":"/channels/1002/rules/rule_100201","body":{"team":"support"},"before":{"id":"rule_100201","title":"Talk to a person","instruction":"Tell the customer that you are connecting them to the team.","state":"live","condition":"The customer asks for a person","handoff":"Always","team":"customer-care"},"changed":["team"],"reversible":true,"wanted":{"resource":"rules","values":{"team":"support"},"record_id":"rule_100201"}}', 'rule_100201', NULL, NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_c7d7f55be89d38fe', 2, 'pending', 'update', 'rules', '{"label":"Damaged item","method":"PATCH","path":"/channels/1002/rules/rule_100209","body":{"team":"support"},"before":{"id":"rule_100209","title":"Damaged item","instruction":"Ask for a photo of the damage and offer a free replacement.","state":"live","condition":null,"handoff":"Always","team":"customer-care"},"changed":["team"],"reversible":true,"wanted":{"resource":"rules","values":{"team":"support"},"record_id":"rule_100209"}}', 'rule_100209', NULL, NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_c7d7f55be89d38fe', 3, 'pending', 'update', 'knowledge', '{"label":"Returns policy","method":"PATCH","path":"/channels/1002/knowledge/knowledge_100201","body":{"state":"published"},"before":{"id":"knowledge_100201","title":"Returns policy","body":"Unused items can be returned within seven days of delivery. Refunds take three working days.","kind":"article","state":"draft","enabled":false,"folder":"Policies","description":null,"url":null,"crawl":null},"changed":["state"],"reversible":true,"wanted":{"resource":"knowledge","values":{"state":"published"},"record_id":"knowledge_100201"}}', 'knowledge_100201', NULL, NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_c7d7f55be89d38fe', 4, 'pending', 'delete', 'rules', '{"label":"Opening hours","method":"DELETE","path":"/channels/1002/rules/rule_100208","before":{"id":"rule_100208","title":"Opening hours","instruction":"Say that the team works on weekdays from 9:00 to 18:00.","state":"live","condition":null,"handoff":null,"team":null},"twins":["rule_100202"],"reversible":true,"wanted":{"resource":"rules","values":{},"record_id":"rule_100208","delete":true}}', 'rule_100208', NULL, NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_c7d7f55be89d38fe', 5, 'pending', 'update', 'tasks', '{"label":"Refund","method":"PATCH","path":"/channels/1002/tasks/task_100201","body":{"state":"published"},"before":{"id":"task_100201","name":"Refund","trigger":"The customer asks for a refund","state":"draft","memory":{"order_id":"string","days":"number"},"start":"ask","nodes":[{"id":"ask","type":"remember","prompt":"What is your order number?","into":"order_id","next":"look"},{"id":"look","type":"api","method":"GET","url":"https://shop.example/orders/{order_id}","save":{"days":"days_since_delivery"},"next":"recent","on_error":"person"},{"id":"recent","type":"branch","cases":[{"variable":"days","op":"<=","value":7,"next":"ok"}],"default":"person"},{"id":"ok","type":"message","text":"Order {order_id} will be refunded.","next":null},{"id":"person","type":"handoff","team":"support"}]},"changed":["state"],"reversible":true,"wanted":{"resource":"tasks","values":{"state":"published"},"record_id":"task_100201"}}', 'task_100201', NULL, NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_70a3b00f128c565a', 0, 'pending', 'create', 'knowledge', '{"label":"Hours","method":"POST","path":"/channels/1004/knowledge","reversible":true,"wanted":{"resource":"knowledge","values":{"title":"Hours","body":"9 to 6"},"source":[["faq",2]],"file_id":"file_cc16f2817ed4057c"}}', NULL, NULL, NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_6a681ac7d7518062', 7, 'pending', 'create', 'rules', '{"label":"Exchange / The item arrived damaged, or is not what was ordered","method":"POST","path":"/channels/1003/rules","reversible":true,"wanted":{"resource":"rules","values":{"title":"Exchange","condition":"The item arrived damaged, or is not what was ordered","instruction":"We are sorry. Please send a photo of the item and its label, and we will replace it free of charge.","handoff":"The customer has sent the photo"},"source":[["Playbook",11]],"file_id":"file_660ae9052781625f"}}', NULL, NULL, NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_6a681ac7d7518062', 8, 'pending', 'create', 'rules', '{"label":"Cancel an order / Before dispatch","method":"POST","path":"/channels/1003/rules","reversible":true,"wanted":{"resource":"rules","values":{"title":"Cancel an order","condition":"Before dispatch","instruction":"You can cancel it yourself under My orders. The payment is released at once."},"source":[["Playbook",12]],"file_id":"file_660ae9052781625f","texts":{"handoff":""}}}', NULL, NULL, NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_6a681ac7d7518062', 9, 'pending', 'create', 'rules', '{"label":"Cancel an order / After dispatch","method":"POST","path":"/channels/1003/rules","reversible":true,"wanted":{"resource":"rules","values":{"title":"Cancel an order","condition":"After dispatch","instruction":"The order can no longer be cancelled, but you can return it unopened within 7 days of delivery.","handoff":"The order is worth more than $200"},"source":[["Playbook",13]],"file_id":"file_660ae9052781625f"}}', NULL, NULL, NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_6a681ac7d7518062', 10, 'pending', 'create', 'rules', '{"label":"Subscription / The customer wants to skip, pause or stop","method":"POST","path":"/channels/1003/rules","reversible":true,"wanted":{"resource":"rules","values":{"title":"Subscription","condition":"The customer wants to skip, pause or stop","instruction":"Go to My subscriptions at least 2 days before the next delivery. There is no fee.","handoff":"The customer was charged after stopping"},"source":[["Playbook",14]],"file_id":"file_660ae9052781625f"}}', NULL, NULL, NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_6a681ac7d7518062', 5, 'unknown', 'create', 'rules', '{"label":"Delivery / Marked as delivered, but not received","method":"POST","path":"/channels/1003/rules","reversible":true,"wanted":{"resource":"rules","values":{"title":"Delivery","condition":"Marked as delivered, but not received","instruction":"Please look at the courier''s photo in the tracking link, and check with your neighbours or front desk.","handoff":"The customer has checked and still cannot find the parcel"},"source":[["Playbook",9]],"file_id":"file_660ae9052781625f"}}', NULL, NULL, NULL, 'no_answer', 'The API answered 502: Bad gateway.', false, 0);
INSERT INTO public.change_items VALUES ('chg_6a681ac7d7518062', 4, 'unknown', 'create', 'rules', '{"label":"Delivery / The order is on its way","method":"POST","path":"/channels/1003/rules","reversible":true,"wanted":{"resource":"rules","values":{"title":"Delivery","condition":"The order is on its way","instruction":"Delivery takes 2 to 3 working days. You can follow the parcel under My orders.","handoff":"Tracking has not changed for 3 days"},"source":[["Playbook",8]],"file_id":"file_660ae9052781625f"}}', NULL, NULL, NULL, 'no_answer', 'The API answered 502: Bad gateway.', false, 0);
INSERT INTO public.change_items VALUES ('chg_6a681ac7d7518062', 3, 'unknown', 'create', 'rules', '{"label":"Delivery / The order has not left the warehouse","method":"POST","path":"/channels/1003/rules","reversible":true,"wanted":{"resource":"rules","values":{"title":"Delivery","condition":"The order has not left the warehouse","instruction":"Orders placed before 14:00 on a working day leave that day. We send a tracking link as soon as yours does.","handoff":"The order was placed more than 2 working days ago"},"source":[["Playbook",7]],"file_id":"file_660ae9052781625f"}}', NULL, NULL, NULL, 'no_answer', 'The API answered 502: Bad gateway.', false, 0);
INSERT INTO public.change_items VALUES ('chg_6a681ac7d7518062', 6, 'unknown', 'create', 'rules', '{"label":"Exchange / Wrong size or colour chosen","method":"POST","path":"/channels/1003/rules","reversible":true,"wanted":{"resource":"rules","values":{"title":"Exchange","condition":"Wrong size or colour chosen","instruction":"Unused items can be exchanged once within 7 days. The return costs $4.","handoff":"The size or colour that they want is out of stock"},"source":[["Playbook",10]],"file_id":"file_660ae9052781625f"}}', NULL, NULL, NULL, 'no_answer', 'The API answered 502: Bad gateway.', false, 0);
INSERT INTO public.change_items VALUES ('chg_6a681ac7d7518062', 11, 'pending', 'create', 'rules', '{"label":"Payment / The card was declined","method":"POST","path":"/channels/1003/rules","reversible":true,"wanted":{"resource":"rules","values":{"title":"Payment","condition":"The card was declined","instruction":"Please check the expiry date and the limit, or try another way to pay. Never send a card number in this chat.","handoff":"The customer was charged twice, or charged without an order"},"source":[["Playbook",15]],"file_id":"file_660ae9052781625f"}}', NULL, NULL, NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_6a681ac7d7518062', 1, 'done', 'create', 'rules', '{"label":"Refund / Opened, and delivered within the last 7 days","method":"POST","path":"/channels/1003/rules","reversible":true,"wanted":{"resource":"rules","values":{"title":"Refund","condition":"Opened, and delivered within the last 7 days","instruction":"Opened food and treats cannot be refunded. Other items can, if unused, less $4 for the return.","handoff":"The customer says that the product made their pet ill"},"source":[["Playbook",5]],"file_id":"file_660ae9052781625f"}}', 'rule_9d32915e6bf8', '{"id":"rule_9d32915e6bf8","title":"Refund","instruction":"Opened food and treats cannot be refunded. Other items can, if unused, less $4 for the return.","state":"live","condition":"Opened, and delivered within the last 7 days","handoff":"The customer says that the product made their pet ill","team":null}', NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_6a681ac7d7518062', 2, 'done', 'create', 'rules', '{"label":"Refund / Delivered more than 7 days ago","method":"POST","path":"/channels/1003/rules","reversible":true,"wanted":{"resource":"rules","values":{"title":"Refund","condition":"Delivered more than 7 days ago","instruction":"The 7 days for returns have passed. If the item is faulty, the one-year warranty still applies.","handoff":"The item is faulty, or the customer asks for an exception"},"source":[["Playbook",6]],"file_id":"file_660ae9052781625f"}}', 'rule_4d12b2109611', '{"id":"rule_4d12b2109611","title":"Refund","instruction":"The 7 days for returns have passed. If the item is faulty, the one-year warranty still applies.","state":"live","condition":"Delivered more than 7 days ago","handoff":"The item is faulty, or the customer asks for an exception","team":null}', NULL, NULL, NULL, false, 0);
INSERT INTO public.change_items VALUES ('chg_6a681ac7d7518062', 0, 'done', 'create', 'rules', '{"label":"Refund / Unopened, and delivered within the last 7 days","method":"POST","path":"/channels/1003/rules","reversible":true,"wanted":{"resource":"rules","values":{"title":"Refund","condition":"Unopened, and delivered within the last 7 days","instruction":"We will refund it in full. Book a free collection under My orders; the money arrives within 3 working days of the parcel reaching us.","handoff":"The customer says that a refund is more than 3 working days late"},"source":[["Playbook",4]],"file_id":"file_660ae9052781625f"}}', 'rule_00731e1c411e', '{"id":"rule_00731e1c411e","title":"Refund","instruction":"We will refund it in full. Book a free collection under My orders; the money arrives within 3 working days of the parcel reaching us.","state":"live","condition":"Unopened, and delivered within the last 7 days","handoff":"The customer says that a refund is more than 3 working days late","team":null}', NULL, NULL, NULL, false, 0);


INSERT INTO public.change_sets VALUES ('chg_5924c7a74b68b8ac', 'chat_56d8926f8f661a48', 'run_b325f592a943b6eb', 'import', '질문.csv → knowledge 가져오기', 'applied', '010c0b6748d77aab41f36d53bb8e53feb6ed12ce9c602046523de7756ccc6eb4', 4, false, '{"user":"mina","channels":null,"role":"admin"}', 'mina', 'sandbox', '1001', 'Maple Outfitters', 'ko', 'knowledge', '["\uc9c8\ubb38: Row 5 has only one cell, \"\ub2f5\uc774 \uc5c6\ub294 \uc9c8\ubb38\", and is kept as data."]', '[]', '[]', NULL, NULL, 'run_9699d5ad2f489f5b', NULL, 1798514714.7608666, 1798601114.7608666);
INSERT INTO public.change_sets VALUES ('chg_6a681ac7d7518062', 'chat_5760ad6104f04d27', 'run_81abcec422d7e633', 'import', 'Import rules.xlsx into rules', 'partial', '6a10d960c4f2de84a35daf1a9e6b5f268a5212333898f9a5a22db2ef73c2f0f9', 12, false, '{"user":"mina","channels":null,"role":"admin"}', 'mina', 'sandbox', '1003', 'Juniper Pets', 'en', 'rules', '["Playbook: Left out row 1 above the table: \"Juniper Pets: customer support playbook\".","Playbook: Left out row 17 below the table: \"* Note: days are calendar days, counted \u2026\"."]', '[]', '[]', '{"code":"stopped","detail":"The user stopped it."}', NULL, 'run_18d6ca65d0bd9cc5', NULL, 1798514715.827622, 1798601115.827622);
INSERT INTO public.change_sets VALUES ('chg_c7d7f55be89d38fe', 'chat_49d37c6e5b13c383', 'run_384421ac40f139bd', 'fix', 'Fixes from the diagnosis', 'proposed', '82ec5282235d1686863c6378ab95462d05125a486dea98a645cf552a32dc307a', 6, true, '{"user":"mina","channels":null,"role":"admin"}', NULL, 'sandbox', '1002', 'Harbor Books', 'en', NULL, '[]', '["Records to delete: 1. An undo can create them again, but with new IDs."]', '[]', NULL, NULL, NULL, NULL, 1798514715.4536278, 32472144000);
INSERT INTO public.change_sets VALUES ('chg_70a3b00f128c565a', 'chat_5ba1e59b4b02d983', 'run_5746851c4c8939b0', 'import', 'Import faq.csv into knowledge', 'proposed', 'b4c84d146cea22ee27f6105f40ce780aa27778681d9d70844f48a9d4ba6d08b3', 1, false, '{"user":"mina","channels":null,"role":"admin"}', NULL, 'sandbox', '1004', '단풍 상회', 'en', 'knowledge', '[]', '[]', '[]', NULL, NULL, NULL, NULL, 1798514715.7096205, 1798514717);


INSERT INTO public.chats VALUES ('chat_6993a29a923f7d05', 'mina', 'inbound:["email","hello"]', 'Hello there.', 'sandbox', '1001', 'Maple Outfitters', '[]', 'en', '', 'Today is 2026-12-29. This chat''s channel is 1001, "Maple Outfitters", in the environment sandbox.', 0, NULL, NULL, NULL, 1, 1, 100, 40, 10, 0, 1798514714.2408571, 1798514714.246318);
INSERT INTO public.chats VALUES ('chat_6fd5de65db8d7232', 'mina', NULL, 'Audit two channels', 'sandbox', NULL, NULL, '["1001","1004"]', 'en', '', 'Today is 2026-12-29. This chat has no channel yet.', 0, NULL, NULL, NULL, 1, 3, 200, 80, 20, 0, 1798514714.306869, 1798514714.3146029);
INSERT INTO public.chats VALUES ('chat_e3cc1a71b8e1d149', 'mina', NULL, 'Returns', 'sandbox', '1001', 'Maple Outfitters', '[]', 'en', '', 'Today is 2026-12-29. This chat''s channel is 1001, "Maple Outfitters", in the environment sandbox.', 0, NULL, NULL, NULL, 3, 3, 200, 80, 20, 0, 1798514713.7809312, 1798514714.1745162);
INSERT INTO public.chats VALUES ('chat_56d8926f8f661a48', 'mina', NULL, '/import knowledge', 'sandbox', '1001', 'Maple Outfitters', '[]', 'ko', 'Change set chg_5924c7a74b68b8ac ("질문.csv → knowledge 가져오기") is applied: 3 done, 1 quarantined.
', 'Today is 2026-12-29. This chat''s channel is 1001, "Maple Outfitters", in the environment sandbox.', 0, NULL, NULL, NULL, 2, 0, 0, 0, 0, 0, 1798514714.7310207, 1798514714.8560007);
INSERT INTO public.chats VALUES ('chat_49d37c6e5b13c383', 'mina', NULL, '/diagnose', 'sandbox', '1002', 'Harbor Books', '[]', 'en', '', 'Today is 2026-12-29. This chat''s channel is 1002, "Harbor Books", in the environment sandbox.', 0, NULL, NULL, NULL, 2, 0, 0, 0, 0, 0, 1798514715.1085677, 1798514715.2926607);
INSERT INTO public.chats VALUES ('chat_5ba1e59b4b02d983', 'mina', NULL, '/import knowledge', 'sandbox', '1004', '단풍 상회', '[]', 'en', '', 'Today is 2026-12-29. This chat''s channel is 1004, "단풍 상회", in the environment sandbox.', 0, NULL, NULL, NULL, 1, 0, 0, 0, 0, 0, 1798514715.684579, 1798514715.7023396);
INSERT INTO public.chats VALUES ('chat_5760ad6104f04d27', 'mina', NULL, '/import rules', 'sandbox', '1003', 'Juniper Pets', '[]', 'en', 'Change set chg_6a681ac7d7518062 ("Import rules.xlsx into rules") is partial: 5 pending, 3 done, 4 unknown. The user stopped it. Pending items were not sent; only the user can resume. Unknown items may have been written: do not propose them again. Unknown, Playbook row 7 (Delivery / The order has not left the warehouse): The API answered 502: Bad gateway. Unknown, Playbook row 8 (Delivery / The order is on its way): The API answered 502: Bad gateway. Unknown, Playbook row 9 (Delivery / Marked as delivered, but not received): The API answered 502: Bad gateway. Unknown, Playbook row 10 (Exchange / Wrong size or colour chosen): The API answered 502: Bad gateway.
', 'Today is 2026-12-29. This chat''s channel is 1003, "Juniper Pets", in the environment sandbox.', 0, NULL, NULL, NULL, 2, 0, 0, 0, 0, 0, 1798514715.7933373, 1798514715.8971894);


INSERT INTO public.credentials VALUES ('link_484632802d11bec3', '8fc8bf4ff6cbe23768d20cfa0ab1d461df6d59354ff87c6b7cfa6eb1f75cd7bc', 'link', 'local', '{"user":"local","channels":null,"role":"admin"}', 1798514708.9229586, 1798518308.9229586, NULL);
INSERT INTO public.credentials VALUES ('key_54aadf662a2465cb', '16c0c58c8c74d5648093c39763add5a0d57fd5fe19be9f5d6e59a65ef8be1ace', 'key', 'mina', '{"user":"mina","channels":null,"role":"admin"}', 1798514710.0218382, NULL, NULL);
INSERT INTO public.credentials VALUES ('key_6a04bc4bb698666a', '4c26986e9201059bbe401f08a6238312be1dfae9de6ad42fedfb9cff11dda85d', 'key', 'joon', '{"user":"joon","channels":["1001"],"role":"viewer"}', 1798514710.7086368, 4952114710.708637, NULL);
INSERT INTO public.credentials VALUES ('key_a23a31a09c2a2cfd', '4c6e560aae5e9e06a4e0297c93f18b4f612175b76ccbf95eae2861908611449a', 'key', 'late', '{"user":"late","channels":null,"role":"editor"}', 1798514711.392684, 1798514711.392684, NULL);
INSERT INTO public.credentials VALUES ('key_e032cb2b283aa616', 'a6bee7e6c832f530794424d1d4bfaa7c316def508be2d450e977701c662187d4', 'key', 'gone', '{"user":"gone","channels":null,"role":"editor"}', 1798514712.1728384, NULL, 1798514713.4041514);


INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 1, 'run_931cf75c326a88cd', '', 'started', '{"kind":"message"}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 2, 'run_931cf75c326a88cd', '', 'note', '{"text":"Today is 2026-12-29. This chat''s channel is 1001, \"Maple Outfitters\", in the environment sandbox.\nThe user attached \"manual.md\" (file_id file_2c821686359eb6ae, text, 87 bytes)."}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 3, 'run_931cf75c326a88cd', '', 'user', '{"id":"first","text":"How long do returns take?","files":[{"id":"file_2c821686359eb6ae","name":"manual.md","size":87,"kind":"text"}]}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 4, 'run_931cf75c326a88cd', '', 'call', '{"id":"call_1_0","name":"read_file","arguments":"{\"file_id\": \"file_2c821686359eb6ae\"}"}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 5, 'run_931cf75c326a88cd', '', 'result', '{"id":"call_1_0","text":"[5 lines]\n1: # Returns\n2: \n3: Items can be returned within 14 days.\n4: \n5: \ubc18\ud488 \ubc30\uc1a1\ube44\ub294 \ubb34\ub8cc\uc785\ub2c8\ub2e4.\n[End of file]"}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 6, 'run_931cf75c326a88cd', '', 'text', '{"id":"msg_5fd374ca6f028925","text":"Within 14 days.","first":true}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 7, 'run_931cf75c326a88cd', '', 'text_end', '{"id":"msg_5fd374ca6f028925"}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 8, 'run_931cf75c326a88cd', '', 'finished', '{"status":"finished","usage":{"model_calls":2,"input_tokens":200,"cached_tokens":80,"output_tokens":20,"estimated_tokens":0}}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 9, 'run_993afff0fe992fb6', '', 'started', '{"kind":"message"}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 10, 'run_993afff0fe992fb6', '', 'user', '{"id":"msg_d8253b58311a6ac2","text":"And exchanges?","files":[]}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 11, 'run_993afff0fe992fb6', '', 'finished', '{"status":"failed","usage":{"model_calls":1,"input_tokens":0,"cached_tokens":0,"output_tokens":0,"estimated_tokens":0},"code":"model_error","message":"The model failed (HTTP 400): The model is down."}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 12, 'run_efa6e32de59cca72', '', 'started', '{"kind":"message"}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 13, 'run_efa6e32de59cca72', '', 'user', '{"id":"msg_143df575526aad23","text":"/export rules","files":[]}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 14, 'run_efa6e32de59cca72', '', 'activity', '{"id":"file_8d8ebe1bff38c987","type":"file","content":{"id":"file_8d8ebe1bff38c987","name":"rules-1001.xlsx","size":5785}}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 15, 'run_efa6e32de59cca72', '', 'text', '{"id":"msg_a55f708f481e0bf9","text":"Records exported: 7. [rules-1001.xlsx](/v1/files/file_8d8ebe1bff38c987/content)","first":true,"covers":"file_8d8ebe1bff38c987"}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 16, 'run_efa6e32de59cca72', '', 'text_end', '{"id":"msg_a55f708f481e0bf9"}');
INSERT INTO public.events VALUES ('chat_e3cc1a71b8e1d149', 17, 'run_efa6e32de59cca72', '', 'finished', '{"status":"finished","usage":{"model_calls":0,"input_tokens":0,"cached_tokens":0,"output_tokens":0,"estimated_tokens":0}}');
INSERT INTO public.events VALUES ('chat_6993a29a923f7d05', 1, 'run_ac2e7b35d1a5636e', '', 'started', '{"kind":"inbound"}');
INSERT INTO public.events VALUES ('chat_6993a29a923f7d05', 2, 'run_ac2e7b35d1a5636e', '', 'note', '{"text":"Today is 2026-12-29. This chat''s channel is 1001, \"Maple Outfitters\", in the environment sandbox."}');
INSERT INTO public.events VALUES ('chat_6993a29a923f7d05', 3, 'run_ac2e7b35d1a5636e', '', 'user', '{"id":"mail-1","text":"Hello there.","files":[],"source":"email"}');
INSERT INTO public.events VALUES ('chat_6993a29a923f7d05', 4, 'run_ac2e7b35d1a5636e', '', 'text', '{"id":"msg_ed7c7b343714665b","text":"OK","first":true}');
INSERT INTO public.events VALUES ('chat_6993a29a923f7d05', 5, 'run_ac2e7b35d1a5636e', '', 'text_end', '{"id":"msg_ed7c7b343714665b"}');
INSERT INTO public.events VALUES ('chat_6993a29a923f7d05', 6, 'run_ac2e7b35d1a5636e', '', 'finished', '{"status":"finished","usage":{"model_calls":1,"input_tokens":100,"cached_tokens":40,"output_tokens":10,"estimated_tokens":0}}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 1, 'run_63ff404a33741f8b', '', 'started', '{"kind":"message"}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 2, 'run_63ff404a33741f8b', '', 'note', '{"text":"Today is 2026-12-29. This chat has no channel yet."}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 3, 'run_63ff404a33741f8b', '', 'user', '{"id":"msg_5696e8b71b265557","text":"Audit two channels","files":[]}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 4, 'run_63ff404a33741f8b', '', 'call', '{"id":"call_5_0","name":"submit_plan","arguments":"{\"steps\": [{\"scene\": \"audit-channel\", \"each\": [\"1001\", \"1004\"]}, {\"scene\": \"audit-report\"}]}"}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 5, 'run_63ff404a33741f8b', '', 'result', '{"id":"call_5_0","text":"Accepted. A note will give the outcome. Even then, its writes still await the user''s approval."}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 6, 'run_63ff404a33741f8b', '', 'activity', '{"id":"plan_1_run_63ff404a33741f8b","type":"plan","content":{"number":1,"status":"running","steps":[{"number":1,"scene":"audit-channel","task":"","status":"running","note":"","blockers":[],"files":[],"parts":[],"ended":0},{"number":2,"scene":"audit-report","task":"","status":"pending","note":"","blockers":[],"files":[],"parts":[],"ended":0}]}}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 7, 'run_63ff404a33741f8b', '', 'activity', '{"id":"plan_1_run_63ff404a33741f8b","type":"plan","content":{"number":1,"status":"running","steps":[{"number":1,"scene":"audit-channel","task":"","status":"running","note":"","blockers":[],"files":[],"parts":[{"name":"1001","status":"pending","note":""},{"name":"1004","status":"pending","note":""}],"ended":0},{"number":2,"scene":"audit-report","task":"","status":"pending","note":"","blockers":[],"files":[],"parts":[],"ended":0}]}}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 8, 'run_63ff404a33741f8b', '1.1/1001', 'call', '{"id":"call_38af8fb61fa3419f","name":"diagnose_channel","arguments":"{\"channel\":\"1001\"}"}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 9, 'run_63ff404a33741f8b', '1.1/1004', 'call', '{"id":"call_0c661a5fe3221306","name":"diagnose_channel","arguments":"{\"channel\":\"1004\"}"}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 10, 'run_63ff404a33741f8b', '1.1/1001', 'result', '{"id":"call_38af8fb61fa3419f","text":"## Diagnosis of Maple Outfitters (1001, sandbox)\n\nNo problems found.\n\n### What is active\n\n- settings: 1 of 1 active\n- rules: 7 of 7 active \u2014 Talk to a person, Opening hours, Tone of voice, Shipping fee, Gift wrapping\n- knowledge: 6 of 6 active \u2014 Returns policy, Delivery times, Size chart, Help centre, Warranty terms\n- tasks: 3 of 3 active \u2014 Refund, Product advice, Change of address\n- teams: 3 of 3 active \u2014 Support, Billing, Logistics"}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 11, 'run_63ff404a33741f8b', '1.1/1001#878fdd', 'user', '{"id":"1.1/1001#878fdd","text":"[Deskhand] diagnose_channel (file_id file_7c4e6fc1cb91d04b):\n## Diagnosis of Maple Outfitters (1001, sandbox)\n\nNo problems found.\n\n### What is active\n\n- settings: 1 of 1 active\n- rules: 7 of 7 active \u2014 Talk to a person, Opening hours, Tone of voice, Shipping fee, Gift wrapping\n- knowledge: 6 of 6 active \u2014 Returns policy, Delivery times, Size chart, Help centre, Warranty terms\n- tasks: 3 of 3 active \u2014 Refund, Product advice, Change of address\n- teams: 3 of 3 active \u2014 Support, Billing, Logistics\n\n[Deskhand] Your task: follow the procedure.\n\n[Deskhand] Your part of it: 1001\n\n[Deskhand] Write for people in English."}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 12, 'run_63ff404a33741f8b', '1.1/1001#878fdd', 'text', '{"id":"msg_94728f319379af9a","text":"{\"status\": \"done\", \"note\": \"Fine.\", \"writes\": {\"audit\": \"1001 is healthy.\"}, \"claims\": [{\"claim\": \"1001 was read.\", \"source\": \"file_7c4e6fc1cb91d04b\", \"quote\": \"1001\"}]}","first":true}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 13, 'run_63ff404a33741f8b', '1.1/1001#878fdd', 'text_end', '{"id":"msg_94728f319379af9a"}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 14, 'run_63ff404a33741f8b', '1.1/1004', 'result', '{"id":"call_0c661a5fe3221306","text":"## Diagnosis of \ub2e8\ud48d \uc0c1\ud68c (1004, sandbox)\n\nNo problems found.\n\n### What is active\n\n- settings: 1 of 1 active\n- rules: 7 of 7 active \u2014 \uc0c1\ub2f4\uc6d0 \uc5f0\uacb0, \uc6b4\uc601 \uc2dc\uac04, \ub9d0\ud22c, \ubc30\uc1a1\ube44, \uc120\ubb3c \ud3ec\uc7a5\n- knowledge: 6 of 6 active \u2014 \ubc18\ud488 \uc815\ucc45, \ubc30\uc1a1 \uae30\uac04, \uc0ac\uc774\uc988 \ud45c, \uace0\uac1d\uc13c\ud130, \ud488\uc9c8 \ubcf4\uc99d\uc11c\n- tasks: 3 of 3 active \u2014 \ud658\ubd88, \uc0c1\ud488 \ucd94\ucc9c, \ubc30\uc1a1\uc9c0 \ubcc0\uacbd\n- teams: 1 of 1 active \u2014 \uace0\uac1d\uc9c0\uc6d0\ud300"}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 17, 'run_63ff404a33741f8b', '', 'activity', '{"id":"plan_1_run_63ff404a33741f8b","type":"plan","content":{"number":1,"status":"running","steps":[{"number":1,"scene":"audit-channel","task":"","status":"running","note":"","blockers":[],"files":[],"parts":[{"name":"1001","status":"done","note":""},{"name":"1004","status":"failed","note":"The model failed (HTTP 400): The model is down."}],"ended":2},{"number":2,"scene":"audit-report","task":"","status":"pending","note":"","blockers":[],"files":[],"parts":[],"ended":0}]}}');
INSERT INTO public.events VALUES ('chat_56d8926f8f661a48', 10, 'run_9699d5ad2f489f5b', '', 'activity', '{"id":"chg_5924c7a74b68b8ac","type":"change_set","content":{"id":"chg_5924c7a74b68b8ac","status":"applied","digest":"010c0b6748d77aab41f36d53bb8e53feb6ed12ce9c602046523de7756ccc6eb4","counts":{"pending":0,"sending":0,"done":3,"failed":0,"unknown":0,"unchanged":0,"skipped":0,"quarantined":1},"actions":{"create":2,"update":1,"delete":0,"call":0},"title":"\uc9c8\ubb38.csv \u2192 knowledge \uac00\uc838\uc624\uae30","kind":"import","chat_id":"chat_56d8926f8f661a48","proposer":"mina","approver":"mina","channel":"1001","channel_name":"Maple Outfitters","environment":"sandbox","resource":"knowledge","warnings":["\uc9c8\ubb38: Row 5 has only one cell, \"\ub2f5\uc774 \uc5c6\ub294 \uc9c8\ubb38\", and is kept as data."],"pause":null,"undo_of":null,"needs_second_approver":false,"can":{"approve":false,"reject":false,"revise":false,"resume":false,"undo":true,"decide":false},"created_at":"2026-12-29T03:25:14.760867Z","expires_at":"2026-12-30T03:25:14.760867Z"}}');
INSERT INTO public.events VALUES ('chat_56d8926f8f661a48', 11, 'run_9699d5ad2f489f5b', '', 'text', '{"id":"msg_af90407db0355b63","text":"\uc801\uc6a9 \uc644\ub8cc: **\uc9c8\ubb38.csv \u2192 knowledge \uac00\uc838\uc624\uae30**. \uc644\ub8cc 3\uac74, \ubcf4\ub958 1\uac74.","first":true,"covers":"chg_5924c7a74b68b8ac"}');
INSERT INTO public.events VALUES ('chat_56d8926f8f661a48', 12, 'run_9699d5ad2f489f5b', '', 'text_end', '{"id":"msg_af90407db0355b63"}');
INSERT INTO public.events VALUES ('chat_56d8926f8f661a48', 13, 'run_9699d5ad2f489f5b', '', 'finished', '{"status":"finished","usage":{"model_calls":0,"input_tokens":0,"cached_tokens":0,"output_tokens":0,"estimated_tokens":0}}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 7, 'run_4e992081e433e3fc', '', 'finished', '{"status":"finished","usage":{"model_calls":0,"input_tokens":0,"cached_tokens":0,"output_tokens":0,"estimated_tokens":0}}');
INSERT INTO public.events VALUES ('chat_5ba1e59b4b02d983', 7, 'run_5746851c4c8939b0', '', 'finished', '{"status":"finished","usage":{"model_calls":0,"input_tokens":0,"cached_tokens":0,"output_tokens":0,"estimated_tokens":0}}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 7, 'run_81abcec422d7e633', '', 'finished', '{"status":"finished","usage":{"model_calls":0,"input_tokens":0,"cached_tokens":0,"output_tokens":0,"estimated_tokens":0}}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 10, 'run_18d6ca65d0bd9cc5', '', 'activity', '{"id":"chg_6a681ac7d7518062","type":"change_set","content":{"id":"chg_6a681ac7d7518062","status":"applying","digest":"6a10d960c4f2de84a35daf1a9e6b5f268a5212333898f9a5a22db2ef73c2f0f9","counts":{"pending":5,"sending":4,"done":3,"failed":0,"unknown":0,"unchanged":0,"skipped":0,"quarantined":0},"actions":{"create":12,"update":0,"delete":0,"call":0},"title":"Import rules.xlsx into rules","kind":"import","chat_id":"chat_5760ad6104f04d27","proposer":"mina","approver":"mina","channel":"1003","channel_name":"Juniper Pets","environment":"sandbox","resource":"rules","warnings":["Playbook: Left out row 1 above the table: \"Juniper Pets: customer support playbook\".","Playbook: Left out row 17 below the table: \"* Note: days are calendar days, counted \u2026\"."],"pause":null,"undo_of":null,"needs_second_approver":false,"can":{"approve":false,"reject":false,"revise":false,"resume":false,"undo":false,"decide":false},"created_at":"2026-12-29T03:25:15.827622Z","expires_at":"2026-12-30T03:25:15.827622Z"}}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 15, 'run_63ff404a33741f8b', '', 'activity', '{"id":"plan_1_run_63ff404a33741f8b","type":"plan","content":{"number":1,"status":"running","steps":[{"number":1,"scene":"audit-channel","task":"","status":"running","note":"","blockers":[],"files":[],"parts":[{"name":"1001","status":"done","note":""},{"name":"1004","status":"pending","note":""}],"ended":1},{"number":2,"scene":"audit-report","task":"","status":"pending","note":"","blockers":[],"files":[],"parts":[],"ended":0}]}}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 20, 'run_63ff404a33741f8b', '', 'note', '{"text":"Plan 1 is failed.\n\n1. audit-channel, failed: \"1 of 2 parts are done.\" Blockers: [\"1004: The model failed (HTTP 400): The model is down.\"]\n2. audit-report, pending\n\nPick up at step 1 of plan 1: submit_plan(resume=true), once nothing blocks it.\n\nResults:\n- audit-1001.md (file_id file_77c77bda88fc8dda)\n\nThe ledger has 1 claims, 0 of them UNKNOWN."}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 21, 'run_63ff404a33741f8b', '', 'finished', '{"status":"failed","usage":{"model_calls":3,"input_tokens":200,"cached_tokens":80,"output_tokens":20,"estimated_tokens":0},"code":"plan_failed","message":"Step 1 (audit-channel) failed: 1 of 2 parts are done. 1004: The model failed (HTTP 400): The model is down. Retry, or /resume, goes on from there."}');
INSERT INTO public.events VALUES ('chat_56d8926f8f661a48', 4, 'run_b325f592a943b6eb', '', 'activity', '{"id":"chg_5924c7a74b68b8ac","type":"change_set","content":{"id":"chg_5924c7a74b68b8ac","status":"proposed","digest":"010c0b6748d77aab41f36d53bb8e53feb6ed12ce9c602046523de7756ccc6eb4","counts":{"pending":3,"sending":0,"done":0,"failed":0,"unknown":0,"unchanged":0,"skipped":0,"quarantined":1},"actions":{"create":2,"update":1,"delete":0,"call":0},"title":"\uc9c8\ubb38.csv \u2192 knowledge \uac00\uc838\uc624\uae30","kind":"import","chat_id":"chat_56d8926f8f661a48","proposer":"mina","approver":null,"channel":"1001","channel_name":"Maple Outfitters","environment":"sandbox","resource":"knowledge","warnings":["\uc9c8\ubb38: Row 5 has only one cell, \"\ub2f5\uc774 \uc5c6\ub294 \uc9c8\ubb38\", and is kept as data."],"pause":null,"undo_of":null,"needs_second_approver":false,"can":{"approve":true,"reject":true,"revise":true,"resume":false,"undo":false,"decide":false},"created_at":"2026-12-29T03:25:14.760867Z","expires_at":"2026-12-30T03:25:14.760867Z"}}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 11, 'run_384421ac40f139bd', '', 'activity', '{"id":"chg_c7d7f55be89d38fe","type":"change_set","content":{"id":"chg_c7d7f55be89d38fe","status":"proposed","digest":"82ec5282235d1686863c6378ab95462d05125a486dea98a645cf552a32dc307a","counts":{"pending":6,"sending":0,"done":0,"failed":0,"unknown":0,"unchanged":0,"skipped":0,"quarantined":0},"actions":{"create":0,"update":5,"delete":1,"call":0},"title":"Fixes from the diagnosis","kind":"fix","chat_id":"chat_49d37c6e5b13c383","proposer":"mina","approver":null,"channel":"1002","channel_name":"Harbor Books","environment":"sandbox","resource":null,"warnings":["Records to delete: 1. An undo can create them again, but with new IDs."],"pause":null,"undo_of":null,"needs_second_approver":false,"can":{"approve":true,"reject":true,"revise":true,"resume":false,"undo":false,"decide":false},"created_at":"2026-12-29T03:25:15.453628Z","expires_at":"2026-12-30T03:25:15.453628Z"}}');
INSERT INTO public.events VALUES ('chat_5ba1e59b4b02d983', 1, 'run_5746851c4c8939b0', '', 'started', '{"kind":"message"}');
INSERT INTO public.events VALUES ('chat_5ba1e59b4b02d983', 2, 'run_5746851c4c8939b0', '', 'note', '{"text":"Today is 2026-12-29. This chat''s channel is 1004, \"\ub2e8\ud48d \uc0c1\ud68c\", in the environment sandbox.\nThe user attached \"faq.csv\" (file_id file_cc16f2817ed4057c, sheet, 29 bytes)."}');
INSERT INTO public.events VALUES ('chat_5ba1e59b4b02d983', 3, 'run_5746851c4c8939b0', '', 'user', '{"id":"msg_21685f3b81de9d35","text":"/import knowledge","files":[{"id":"file_cc16f2817ed4057c","name":"faq.csv","size":29,"kind":"sheet"}]}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 8, 'run_18d6ca65d0bd9cc5', '', 'started', '{"kind":"apply"}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 16, 'run_63ff404a33741f8b', '1.1/1004#a99a6f', 'user', '{"id":"1.1/1004#a99a6f","text":"[Deskhand] diagnose_channel (file_id file_bce63e5edcdcb71d):\n## Diagnosis of \ub2e8\ud48d \uc0c1\ud68c (1004, sandbox)\n\nNo problems found.\n\n### What is active\n\n- settings: 1 of 1 active\n- rules: 7 of 7 active \u2014 \uc0c1\ub2f4\uc6d0 \uc5f0\uacb0, \uc6b4\uc601 \uc2dc\uac04, \ub9d0\ud22c, \ubc30\uc1a1\ube44, \uc120\ubb3c \ud3ec\uc7a5\n- knowledge: 6 of 6 active \u2014 \ubc18\ud488 \uc815\ucc45, \ubc30\uc1a1 \uae30\uac04, \uc0ac\uc774\uc988 \ud45c, \uace0\uac1d\uc13c\ud130, \ud488\uc9c8 \ubcf4\uc99d\uc11c\n- tasks: 3 of 3 active \u2014 \ud658\ubd88, \uc0c1\ud488 \ucd94\ucc9c, \ubc30\uc1a1\uc9c0 \ubcc0\uacbd\n- teams: 1 of 1 active \u2014 \uace0\uac1d\uc9c0\uc6d0\ud300\n\n[Deskhand] Your task: follow the procedure.\n\n[Deskhand] Your part of it: 1004\n\n[Deskhand] Write for people in English."}');
INSERT INTO public.events VALUES ('chat_56d8926f8f661a48', 5, 'run_b325f592a943b6eb', '', 'text', '{"id":"msg_b6fa93cbad9653ba","text":"**\uc9c8\ubb38.csv \u2192 knowledge \uac00\uc838\uc624\uae30** (Maple Outfitters, sandbox): \uc0dd\uc131 2\uac74, \uc218\uc815 1\uac74, \ubcf4\ub958 1\uac74.\n\n- \uc218\uc815: Returns policy \u00b7 body: Unused items can be returned within seven days of delivery.\u2026 \u2192 \uc0c8 \ub2f5\ubcc0\uc785\ub2c8\ub2e4\n- \uc0dd\uc131: \ubc30\uc1a1 \uae30\uac04 \u00b7 \uc774\ud2c0\n- \uc0dd\uc131: \ubc18\ud488 \ube44\uc6a9 \u00b7 \ubb34\ub8cc\n\n\ubcf4\ub958\ub41c \ud56d\ubaa9:\n\n- \uc9c8\ubb38 row 5 (\ub2f5\uc774 \uc5c6\ub294 \uc9c8\ubb38): B5 (\ub2f5\ubcc0): body is required\n\n> \uc9c8\ubb38: Row 5 has only one cell, \"\ub2f5\uc774 \uc5c6\ub294 \uc9c8\ubb38\", and is kept as data.\n\n\uc2b9\uc778\ud558\uae30 \uc804\uc5d0\ub294 \uc544\ubb34\uac83\ub3c4 \ubc18\uc601\ub418\uc9c0 \uc54a\uc2b5\ub2c8\ub2e4.","first":true,"covers":"chg_5924c7a74b68b8ac"}');
INSERT INTO public.events VALUES ('chat_56d8926f8f661a48', 6, 'run_b325f592a943b6eb', '', 'text_end', '{"id":"msg_b6fa93cbad9653ba"}');
INSERT INTO public.events VALUES ('chat_56d8926f8f661a48', 8, 'run_9699d5ad2f489f5b', '', 'started', '{"kind":"apply"}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 5, 'run_4e992081e433e3fc', '', 'text', '{"id":"msg_cd963d85c08d157b","text":"## Diagnosis of Harbor Books (1002, sandbox)\n\nCritical: 7 \u00b7 Warning: 6 \u00b7 Note: 6\n\n- **Critical** The bot is switched off. No rule, knowledge or task has any effect until it is on. (settings: bot_enabled = false) *Fix available: Switch the bot on*\n- **Critical** All knowledge is switched off. Switch on the sources that are up to date. (knowledge: 0 of 6 enabled)\n- **Critical** The rule \u201cTalk to a person\u201d hands off to a team that does not exist. Choose one of: support, billing, logistics. (rules/rule_100201: team = customer-care) *Fix available: Hand off to support*\n- **Critical** The rule \u201cDamaged item\u201d hands off to a team that does not exist. (rules/rule_100209: team = customer-care) *Fix available: Hand off to support*\n- **Critical** Customers have no way to reach a person. Have a live rule hand off when the customer asks for a person. (rules: no live rule or published task hands off to a team that exists)\n- **Critical** Change of address: the task''s graph is unsound. A customer can get stuck in it. Correct these steps. (tasks/task_100203: Node \"ask\": next leads to \"confirm\", which does not exist. The nodes are: ask, done. Node \"done\" is unreachable from the start. Lead to it, or remove it.)\n- **Critical** Product advice: an agent step has no end condition. Say when the step is done, or the task never moves on. (tasks/task_100202: Node \"advise\" has no end condition. Set until to when the step is done.)\n- **Warning** \u201cReturns policy\u201d is not published. The bot does not read drafts. Publish it once it is finished. (knowledge/knowledge_100201: state = draft) *Fix available: Publish \u201cReturns policy\u201d*\n- **Warning** The crawl of \u201cHelp centre\u201d has not finished. If it is running, wait. Otherwise check that the address is public, and crawl it again. (knowledge/knowledge_100204: crawl = failed)\n- **Warning** The spreadsheet \u201cSize chart\u201d has no description, so the bot never consults it. Say what the sheet holds and which questions it answers. (knowledge/knowledge_100203: description is empty)\n- **Warning** The rule \u201cOpening hours\u201d is a duplicate. Keep one, so that edits reach it. (rules/rule_100208: same title and condition as rule_100202) *Fix available: Delete the copy*\n- **Warning** The rule \u201cDamaged item\u201d both answers and always hands off. The chat leaves before the answer can help. Say when to hand off, or split it. (rules/rule_100209: handoff = Always; Ask for a photo of the damage and offer a free replacement.)\n- **Warning** The task \u201cRefund\u201d is saved but not published. The bot does not run drafts. Try it, then publish it. (tasks/task_100201: state = draft) *Fix available: Publish \u201cRefund\u201d*\n- **Note** \u201cReturns policy\u201d is switched off. Switch it on if it is still true. (knowledge/knowledge_100201: enabled = false)\n- **Note** \u201cDelivery times\u201d is switched off. (knowledge/knowledge_100202: enabled = false)\n- **Note** \u201cSize chart\u201d is switched off. (knowledge/knowledge_100203: enabled = false)\n  \u2026and 3 more of this kind.\n\nFindings with a fix: 6. `/fix` proposes them in this channel''s chat.\n\n### What is active\n\n- settings: 0 of 1 active\n- rules: 9 of 9 active \u2014 Talk to a person, Opening hours, Tone of voice, Shipping fee, Gift wrapping\n- knowledge: 0 of 6 active\n- tasks: 2 of 3 active \u2014 Product advice, Change of address\n- teams: 3 of 3 active \u2014 Support, Billing, Logistics","first":true,"covers":"diagnosis_8e368c76fa53810d"}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 6, 'run_4e992081e433e3fc', '', 'text_end', '{"id":"msg_cd963d85c08d157b"}');
INSERT INTO public.events VALUES ('chat_5ba1e59b4b02d983', 5, 'run_5746851c4c8939b0', '', 'text', '{"id":"msg_29940440833ad169","text":"**Import faq.csv into knowledge** (\ub2e8\ud48d \uc0c1\ud68c, sandbox): 1 to create.\n\n- create: Hours \u00b7 9 to 6\n\nNothing is written until you approve it.","first":true,"covers":"chg_70a3b00f128c565a"}');
INSERT INTO public.events VALUES ('chat_5ba1e59b4b02d983', 6, 'run_5746851c4c8939b0', '', 'text_end', '{"id":"msg_29940440833ad169"}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 5, 'run_81abcec422d7e633', '', 'text', '{"id":"msg_17028ebbab15e76d","text":"**Import rules.xlsx into rules** (Juniper Pets, sandbox): 12 to create.\n\n- create: Refund \u00b7 Unopened, and delivered within the last 7 days \u00b7 We will refund it in full. Book a free collection under My \u2026 \u00b7 The customer says that a refund is more than 3 working days\u2026\n- create: Refund \u00b7 Opened, and delivered within the last 7 days \u00b7 Opened food and treats cannot be refunded. Other items can,\u2026 \u00b7 The customer says that the product made their pet ill\n- create: Refund \u00b7 Delivered more than 7 days ago \u00b7 The 7 days for returns have passed. If the item is faulty, \u2026 \u00b7 The item is faulty, or the customer asks for an exception\n- create: Delivery \u00b7 The order has not left the warehouse \u00b7 Orders placed before 14:00 on a working day leave that day.\u2026 \u00b7 The order was placed more than 2 working days ago\n- create: Delivery \u00b7 The order is on its way \u00b7 Delivery takes 2 to 3 working days. You can follow the parc\u2026 \u00b7 Tracking has not changed for 3 days\n- and 7 more\n\n> Playbook: Left out row 1 above the table: \"Juniper Pets: customer support playbook\".\n\n> Playbook: Left out row 17 below the table: \"\\* Note: days are calendar days, counted \u2026\".\n\nNothing is written until you approve it.","first":true,"covers":"chg_6a681ac7d7518062"}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 6, 'run_81abcec422d7e633', '', 'text_end', '{"id":"msg_17028ebbab15e76d"}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 9, 'run_18d6ca65d0bd9cc5', '', 'activity', '{"id":"chg_6a681ac7d7518062","type":"change_set","content":{"id":"chg_6a681ac7d7518062","status":"applying","digest":"6a10d960c4f2de84a35daf1a9e6b5f268a5212333898f9a5a22db2ef73c2f0f9","counts":{"pending":12,"sending":0,"done":0,"failed":0,"unknown":0,"unchanged":0,"skipped":0,"quarantined":0},"actions":{"create":12,"update":0,"delete":0,"call":0},"title":"Import rules.xlsx into rules","kind":"import","chat_id":"chat_5760ad6104f04d27","proposer":"mina","approver":"mina","channel":"1003","channel_name":"Juniper Pets","environment":"sandbox","resource":"rules","warnings":["Playbook: Left out row 1 above the table: \"Juniper Pets: customer support playbook\".","Playbook: Left out row 17 below the table: \"* Note: days are calendar days, counted \u2026\"."],"pause":null,"undo_of":null,"needs_second_approver":false,"can":{"approve":false,"reject":false,"revise":false,"resume":false,"undo":false,"decide":false},"created_at":"2026-12-29T03:25:15.827622Z","expires_at":"2026-12-30T03:25:15.827622Z"}}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 18, 'run_63ff404a33741f8b', '', 'activity', '{"id":"plan_1_run_63ff404a33741f8b","type":"plan","content":{"number":1,"status":"running","steps":[{"number":1,"scene":"audit-channel","task":"","status":"failed","note":"1 of 2 parts are done.","blockers":["1004: The model failed (HTTP 400): The model is down."],"files":[],"parts":[{"name":"1001","status":"done","note":""},{"name":"1004","status":"failed","note":"The model failed (HTTP 400): The model is down."}],"ended":2},{"number":2,"scene":"audit-report","task":"","status":"pending","note":"","blockers":[],"files":[],"parts":[],"ended":0}]}}');
INSERT INTO public.events VALUES ('chat_56d8926f8f661a48', 1, 'run_b325f592a943b6eb', '', 'started', '{"kind":"message"}');
INSERT INTO public.events VALUES ('chat_56d8926f8f661a48', 2, 'run_b325f592a943b6eb', '', 'note', '{"text":"Today is 2026-12-29. This chat''s channel is 1001, \"Maple Outfitters\", in the environment sandbox.\nThe user attached \"\uc9c8\ubb38.csv\" (file_id file_f53bed20d00b09cc, sheet, 87 bytes)."}');
INSERT INTO public.events VALUES ('chat_56d8926f8f661a48', 3, 'run_b325f592a943b6eb', '', 'user', '{"id":"msg_b9c6fa9f994ab8a9","text":"/import knowledge","files":[{"id":"file_f53bed20d00b09cc","name":"\uc9c8\ubb38.csv","size":87,"kind":"sheet"}]}');
INSERT INTO public.events VALUES ('chat_56d8926f8f661a48', 7, 'run_b325f592a943b6eb', '', 'finished', '{"status":"finished","usage":{"model_calls":0,"input_tokens":0,"cached_tokens":0,"output_tokens":0,"estimated_tokens":0}}');
INSERT INTO public.events VALUES ('chat_56d8926f8f661a48', 9, 'run_9699d5ad2f489f5b', '', 'activity', '{"id":"chg_5924c7a74b68b8ac","type":"change_set","content":{"id":"chg_5924c7a74b68b8ac","status":"applying","digest":"010c0b6748d77aab41f36d53bb8e53feb6ed12ce9c602046523de7756ccc6eb4","counts":{"pending":3,"sending":0,"done":0,"failed":0,"unknown":0,"unchanged":0,"skipped":0,"quarantined":1},"actions":{"create":2,"update":1,"delete":0,"call":0},"title":"\uc9c8\ubb38.csv \u2192 knowledge \uac00\uc838\uc624\uae30","kind":"import","chat_id":"chat_56d8926f8f661a48","proposer":"mina","approver":"mina","channel":"1001","channel_name":"Maple Outfitters","environment":"sandbox","resource":"knowledge","warnings":["\uc9c8\ubb38: Row 5 has only one cell, \"\ub2f5\uc774 \uc5c6\ub294 \uc9c8\ubb38\", and is kept as data."],"pause":null,"undo_of":null,"needs_second_approver":false,"can":{"approve":false,"reject":false,"revise":false,"resume":false,"undo":false,"decide":false},"created_at":"2026-12-29T03:25:14.760867Z","expires_at":"2026-12-30T03:25:14.760867Z"}}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 4, 'run_4e992081e433e3fc', '', 'activity', '{"id":"diagnosis_8e368c76fa53810d","type":"diagnosis","content":{"channel":"1002","name":"Harbor Books","environment":"sandbox","resources":[{"name":"settings","total":1,"active":0,"examples":[],"complete":true},{"name":"rules","total":9,"active":9,"examples":["Talk to a person","Opening hours","Tone of voice","Shipping fee","Gift wrapping"],"complete":true},{"name":"knowledge","total":6,"active":0,"examples":[],"complete":true},{"name":"tasks","total":3,"active":2,"examples":["Product advice","Change of address"],"complete":true},{"name":"teams","total":3,"active":3,"examples":["Support","Billing","Logistics"],"complete":true}],"unread":[],"skipped":[],"findings":[{"id":"bot-off-fde0769790","check":"bot-off","severity":"critical","message":"The bot is switched off.","evidence":"settings: bot_enabled = false","advice":"No rule, knowledge or task has any effect until it is on.","fix":{"resource":"settings","action":"update","record_id":null,"values":{"bot_enabled":true},"label":"Switch the bot on"}},{"id":"all-knowledge-off-d528d1adfc","check":"all-knowledge-off","severity":"critical","message":"All knowledge is switched off.","evidence":"knowledge: 0 of 6 enabled","advice":"Switch on the sources that are up to date.","fix":null},{"id":"rule-team-missing-6de6d5f062","check":"rule-team-missing","severity":"critical","message":"The rule \u201cTalk to a person\u201d hands off to a team that does not exist.","evidence":"rules/rule_100201: team = customer-care","advice":"Choose one of: support, billing, logistics.","fix":{"resource":"rules","action":"update","record_id":"rule_100201","values":{"team":"support"},"label":"Hand off to support"}},{"id":"rule-team-missing-a18da3d740","check":"rule-team-missing","severity":"critical","message":"The rule \u201cDamaged item\u201d hands off to a team that does not exist.","evidence":"rules/rule_100209: team = customer-care","advice":"Choose one of: support, billing, logistics.","fix":{"resource":"rules","action":"update","record_id":"rule_100209","values":{"team":"support"},"label":"Hand off to support"}},{"id":"no-way-to-a-person-19a0e72a10","check":"no-way-to-a-person","severity":"critical","message":"Customers have no way to reach a person.","evidence":"rules: no live rule or published task hands off to a team that exists","advice":"Have a live rule hand off when the customer asks for a person.","fix":null},{"id":"unsound-task-54d0564937","check":"unsound-task","severity":"critical","message":"Change of address: the task''s graph is unsound.","evidence":"tasks/task_100203: Node \"ask\": next leads to \"confirm\", which does not exist. The nodes are: ask, done. Node \"done\" is unreachable from the start. Lead to it, or remove it.","advice":"A customer can get stuck in it. Correct these steps.","fix":null},{"id":"endless-agent-step-b24541e05b","check":"endless-agent-step","severity":"critical","message":"Product advice: an agent step has no end condition.","evidence":"tasks/task_100202: Node \"advise\" has no end condition. Set until to when the step is done.","advice":"Say when the step is done, or the task never moves on.","fix":null},{"id":"unpublished-article-b10b5da336","check":"unpublished-article","severity":"warning","message":"\u201cReturns policy\u201d is not published.","evidence":"knowledge/knowledge_100201: state = draft","advice":"The bot does not read drafts. Publish it once it is finished.","fix":{"resource":"knowledge","action":"update","record_id":"knowledge_100201","values":{"state":"published"},"label":"Publish \u201cReturns policy\u201d"}},{"id":"unfinished-crawl-501f74eafb","check":"unfinished-crawl","severity":"warning","message":"The crawl of \u201cHelp centre\u201d has not finished.","evidence":"knowledge/knowledge_100204: crawl = failed","advice":"If it is running, wait. Otherwise check that the address is public, and crawl it again.","fix":null},{"id":"undescribed-spreadsheet-a5ec0e8396","check":"undescribed-spreadsheet","severity":"warning","message":"The spreadsheet \u201cSize chart\u201d has no description, so the bot never consults it.","evidence":"knowledge/knowledge_100203: description is empty","advice":"Say what the sheet holds and which questions it answers.","fix":null},{"id":"duplicate-rule-9dccd5bf0c","check":"duplicate-rule","severity":"warning","message":"The rule \u201cOpening hours\u201d is a duplicate.","evidence":"rules/rule_100208: same title and condition as rule_100202","advice":"Keep one, so that edits reach it.","fix":{"resource":"rules","action":"delete","record_id":"rule_100208","values":{},"label":"Delete the copy"}},{"id":"answers-and-hands-off-a18da3d740","check":"answers-and-hands-off","severity":"warning","message":"The rule \u201cDamaged item\u201d both answers and always hands off.","evidence":"rules/rule_100209: handoff = Always; Ask for a photo of the damage and offer a free replacement.","advice":"The chat leaves before the answer can help. Say when to hand off, or split it.","fix":null},{"id":"unpublished-task-5b18c14d1a","check":"unpublished-task","severity":"warning","message":"The task \u201cRefund\u201d is saved but not published.","evidence":"tasks/task_100201: state = draft","advice":"The bot does not run drafts. Try it, then publish it.","fix":{"resource":"tasks","action":"update","record_id":"task_100201","values":{"state":"published"},"label":"Publish \u201cRefund\u201d"}},{"id":"knowledge-off-b10b5da336","check":"knowledge-off","severity":"info","message":"\u201cReturns policy\u201d is switched off.","evidence":"knowledge/knowledge_100201: enabled = false","advice":"Switch it on if it is still true.","fix":null},{"id":"knowledge-off-099d9155ef","check":"knowledge-off","severity":"info","message":"\u201cDelivery times\u201d is switched off.","evidence":"knowledge/knowledge_100202: enabled = false","advice":"Switch it on if it is still true.","fix":null},{"id":"knowledge-off-a5ec0e8396","check":"knowledge-off","severity":"info","message":"\u201cSize chart\u201d is switched off.","evidence":"knowledge/knowledge_100203: enabled = false","advice":"Switch it on if it is still true.","fix":null},{"id":"knowledge-off-501f74eafb","check":"knowledge-off","severity":"info","message":"\u201cHelp centre\u201d is switched off.","evidence":"knowledge/knowledge_100204: enabled = false","advice":"Switch it on if it is still true.","fix":null},{"id":"knowledge-off-bbecc74c20","check":"knowledge-off","severity":"info","message":"\u201cWarranty terms\u201d is switched off.","evidence":"knowledge/knowledge_100205: enabled = false","advice":"Switch it on if it is still true.","fix":null},{"id":"knowledge-off-07d106c95b","check":"knowledge-off","severity":"info","message":"\u201cWays to pay\u201d is switched off.","evidence":"knowledge/knowledge_100206: enabled = false","advice":"Switch it on if it is still true.","fix":null}]}}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 10, 'run_384421ac40f139bd', '', 'activity', '{"id":"fixes_run_384421ac40f139bd","type":"fixes","content":{"findings":[{"id":"bot-off-fde0769790","check":"bot-off","severity":"critical","message":"The bot is switched off.","evidence":"settings: bot_enabled = false","advice":"No rule, knowledge or task has any effect until it is on.","fix":{"resource":"settings","action":"update","record_id":null,"values":{"bot_enabled":true},"label":"Switch the bot on"}},{"id":"all-knowledge-off-d528d1adfc","check":"all-knowledge-off","severity":"critical","message":"All knowledge is switched off.","evidence":"knowledge: 0 of 6 enabled","advice":"Switch on the sources that are up to date.","fix":null},{"id":"rule-team-missing-6de6d5f062","check":"rule-team-missing","severity":"critical","message":"The rule \u201cTalk to a person\u201d hands off to a team that does not exist.","evidence":"rules/rule_100201: team = customer-care","advice":"Choose one of: support, billing, logistics.","fix":{"resource":"rules","action":"update","record_id":"rule_100201","values":{"team":"support"},"label":"Hand off to support"}},{"id":"rule-team-missing-a18da3d740","check":"rule-team-missing","severity":"critical","message":"The rule \u201cDamaged item\u201d hands off to a team that does not exist.","evidence":"rules/rule_100209: team = customer-care","advice":"Choose one of: support, billing, logistics.","fix":{"resource":"rules","action":"update","record_id":"rule_100209","values":{"team":"support"},"label":"Hand off to support"}},{"id":"no-way-to-a-person-19a0e72a10","check":"no-way-to-a-person","severity":"critical","message":"Customers have no way to reach a person.","evidence":"rules: no live rule or published task hands off to a team that exists","advice":"Have a live rule hand off when the customer asks for a person.","fix":null},{"id":"unsound-task-54d0564937","check":"unsound-task","severity":"critical","message":"Change of address: the task''s graph is unsound.","evidence":"tasks/task_100203: Node \"ask\": next leads to \"confirm\", which does not exist. The nodes are: ask, done. Node \"done\" is unreachable from the start. Lead to it, or remove it.","advice":"A customer can get stuck in it. Correct these steps.","fix":null},{"id":"endless-agent-step-b24541e05b","check":"endless-agent-step","severity":"critical","message":"Product advice: an agent step has no end condition.","evidence":"tasks/task_100202: Node \"advise\" has no end condition. Set until to when the step is done.","advice":"Say when the step is done, or the task never moves on.","fix":null},{"id":"unpublished-article-b10b5da336","check":"unpublished-article","severity":"warning","message":"\u201cReturns policy\u201d is not published.","evidence":"knowledge/knowledge_100201: state = draft","advice":"The bot does not read drafts. Publish it once it is finished.","fix":{"resource":"knowledge","action":"update","record_id":"knowledge_100201","values":{"state":"published"},"label":"Publish \u201cReturns policy\u201d"}},{"id":"unfinished-crawl-501f74eafb","check":"unfinished-crawl","severity":"warning","message":"The crawl of \u201cHelp centre\u201d has not finished.","evidence":"knowledge/knowledge_100204: crawl = failed","advice":"If it is running, wait. Otherwise check that the address is public, and crawl it again.","fix":null},{"id":"undescribed-spreadsheet-a5ec0e8396","check":"undescribed-spreadsheet","severity":"warning","message":"The spreadsheet \u201cSize chart\u201d has no description, so the bot never consults it.","evidence":"knowledge/knowledge_100203: description is empty","advice":"Say what the sheet holds and which questions it answers.","fix":null},{"id":"duplicate-rule-9dccd5bf0c","check":"duplicate-rule","severity":"warning","message":"The rule \u201cOpening hours\u201d is a duplicate.","evidence":"rules/rule_100208: same title and condition as rule_100202","advice":"Keep one, so that edits reach it.","fix":{"resource":"rules","action":"delete","record_id":"rule_100208","values":{},"label":"Delete the copy"}},{"id":"answers-and-hands-off-a18da3d740","check":"answers-and-hands-off","severity":"warning","message":"The rule \u201cDamaged item\u201d both answers and always hands off.","evidence":"rules/rule_100209: handoff = Always; Ask for a photo of the damage and offer a free replacement.","advice":"The chat leaves before the answer can help. Say when to hand off, or split it.","fix":null},{"id":"unpublished-task-5b18c14d1a","check":"unpublished-task","severity":"warning","message":"The task \u201cRefund\u201d is saved but not published.","evidence":"tasks/task_100201: state = draft","advice":"The bot does not run drafts. Try it, then publish it.","fix":{"resource":"tasks","action":"update","record_id":"task_100201","values":{"state":"published"},"label":"Publish \u201cRefund\u201d"}},{"id":"knowledge-off-b10b5da336","check":"knowledge-off","severity":"info","message":"\u201cReturns policy\u201d is switched off.","evidence":"knowledge/knowledge_100201: enabled = false","advice":"Switch it on if it is still true.","fix":null},{"id":"knowledge-off-099d9155ef","check":"knowledge-off","severity":"info","message":"\u201cDelivery times\u201d is switched off.","evidence":"knowledge/knowledge_100202: enabled = false","advice":"Switch it on if it is still true.","fix":null},{"id":"knowledge-off-a5ec0e8396","check":"knowledge-off","severity":"info","message":"\u201cSize chart\u201d is switched off.","evidence":"knowledge/knowledge_100203: enabled = false","advice":"Switch it on if it is still true.","fix":null},{"id":"knowledge-off-501f74eafb","check":"knowledge-off","severity":"info","message":"\u201cHelp centre\u201d is switched off.","evidence":"knowledge/knowledge_100204: enabled = false","advice":"Switch it on if it is still true.","fix":null},{"id":"knowledge-off-bbecc74c20","check":"knowledge-off","severity":"info","message":"\u201cWarranty terms\u201d is switched off.","evidence":"knowledge/knowledge_100205: enabled = false","advice":"Switch it on if it is still true.","fix":null},{"id":"knowledge-off-07d106c95b","check":"knowledge-off","severity":"info","message":"\u201cWays to pay\u201d is switched off.","evidence":"knowledge/knowledge_100206: enabled = false","advice":"Switch it on if it is still true.","fix":null}],"chosen":["bot-off-fde0769790","rule-team-missing-6de6d5f062","rule-team-missing-a18da3d740","unpublished-article-b10b5da336","duplicate-rule-9dccd5bf0c","unpublished-task-5b18c14d1a"]}}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 14, 'run_384421ac40f139bd', '', 'finished', '{"status":"finished","usage":{"model_calls":0,"input_tokens":0,"cached_tokens":0,"output_tokens":0,"estimated_tokens":0}}');
INSERT INTO public.events VALUES ('chat_5ba1e59b4b02d983', 4, 'run_5746851c4c8939b0', '', 'activity', '{"id":"chg_70a3b00f128c565a","type":"change_set","content":{"id":"chg_70a3b00f128c565a","status":"proposed","digest":"b4c84d146cea22ee27f6105f40ce780aa27778681d9d70844f48a9d4ba6d08b3","counts":{"pending":1,"sending":0,"done":0,"failed":0,"unknown":0,"unchanged":0,"skipped":0,"quarantined":0},"actions":{"create":1,"update":0,"delete":0,"call":0},"title":"Import faq.csv into knowledge","kind":"import","chat_id":"chat_5ba1e59b4b02d983","proposer":"mina","approver":null,"channel":"1004","channel_name":"\ub2e8\ud48d \uc0c1\ud68c","environment":"sandbox","resource":"knowledge","warnings":[],"pause":null,"undo_of":null,"needs_second_approver":false,"can":{"approve":true,"reject":true,"revise":true,"resume":false,"undo":false,"decide":false},"created_at":"2026-12-29T03:25:15.709620Z","expires_at":"2026-12-30T03:25:15.709620Z"}}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 1, 'run_81abcec422d7e633', '', 'started', '{"kind":"message"}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 2, 'run_81abcec422d7e633', '', 'note', '{"text":"Today is 2026-12-29. This chat''s channel is 1003, \"Juniper Pets\", in the environment sandbox.\nThe user attached \"rules.xlsx\" (file_id file_660ae9052781625f, sheet, 7129 bytes)."}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 3, 'run_81abcec422d7e633', '', 'user', '{"id":"msg_597c16af5cbec968","text":"/import rules","files":[{"id":"file_660ae9052781625f","name":"rules.xlsx","size":7129,"kind":"sheet"}]}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 4, 'run_81abcec422d7e633', '', 'activity', '{"id":"chg_6a681ac7d7518062","type":"change_set","content":{"id":"chg_6a681ac7d7518062","status":"proposed","digest":"6a10d960c4f2de84a35daf1a9e6b5f268a5212333898f9a5a22db2ef73c2f0f9","counts":{"pending":12,"sending":0,"done":0,"failed":0,"unknown":0,"unchanged":0,"skipped":0,"quarantined":0},"actions":{"create":12,"update":0,"delete":0,"call":0},"title":"Import rules.xlsx into rules","kind":"import","chat_id":"chat_5760ad6104f04d27","proposer":"mina","approver":null,"channel":"1003","channel_name":"Juniper Pets","environment":"sandbox","resource":"rules","warnings":["Playbook: Left out row 1 above the table: \"Juniper Pets: customer support playbook\".","Playbook: Left out row 17 below the table: \"* Note: days are calendar days, counted \u2026\"."],"pause":null,"undo_of":null,"needs_second_approver":false,"can":{"approve":true,"reject":true,"revise":true,"resume":false,"undo":false,"decide":false},"created_at":"2026-12-29T03:25:15.827622Z","expires_at":"2026-12-30T03:25:15.827622Z"}}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 15, 'run_18d6ca65d0bd9cc5', '', 'finished', '{"status":"cancelled","usage":{"model_calls":0,"input_tokens":0,"cached_tokens":0,"output_tokens":0,"estimated_tokens":0}}');
INSERT INTO public.events VALUES ('chat_6fd5de65db8d7232', 19, 'run_63ff404a33741f8b', '', 'activity', '{"id":"plan_1_run_63ff404a33741f8b","type":"plan","content":{"number":1,"status":"failed","steps":[{"number":1,"scene":"audit-channel","task":"","status":"failed","note":"1 of 2 parts are done.","blockers":["1004: The model failed (HTTP 400): The model is down."],"files":[],"parts":[{"name":"1001","status":"done","note":""},{"name":"1004","status":"failed","note":"The model failed (HTTP 400): The model is down."}],"ended":2},{"number":2,"scene":"audit-report","task":"","status":"pending","note":"","blockers":[],"files":[],"parts":[],"ended":0}]}}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 1, 'run_4e992081e433e3fc', '', 'started', '{"kind":"message"}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 2, 'run_4e992081e433e3fc', '', 'note', '{"text":"Today is 2026-12-29. This chat''s channel is 1002, \"Harbor Books\", in the environment sandbox."}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 3, 'run_4e992081e433e3fc', '', 'user', '{"id":"msg_eda50c7c1f9296a9","text":"/diagnose","files":[]}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 8, 'run_384421ac40f139bd', '', 'started', '{"kind":"message"}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 9, 'run_384421ac40f139bd', '', 'user', '{"id":"msg_e9e4f44bd0661211","text":"/fix","files":[]}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 12, 'run_384421ac40f139bd', '', 'text', '{"id":"msg_f97a8caf136cf492","text":"**Fixes from the diagnosis** (Harbor Books, sandbox): 5 to update, 1 to delete.\n\n- update: settings \u00b7 bot_enabled: false \u2192 true\n- update: Talk to a person / The customer asks for a person \u00b7 team: customer-care \u2192 support\n- update: Damaged item \u00b7 team: customer-care \u2192 support\n- update: Returns policy \u00b7 state: draft \u2192 published\n- delete: Opening hours\n- and 1 more\n\n> Records to delete: 1. An undo can create them again, but with new IDs.\n\nNothing is written until you approve it.","first":true,"covers":"chg_c7d7f55be89d38fe"}');
INSERT INTO public.events VALUES ('chat_49d37c6e5b13c383', 13, 'run_384421ac40f139bd', '', 'text_end', '{"id":"msg_f97a8caf136cf492"}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 11, 'run_18d6ca65d0bd9cc5', '', 'activity', '{"id":"chg_6a681ac7d7518062","type":"change_set","content":{"id":"chg_6a681ac7d7518062","status":"applying","digest":"6a10d960c4f2de84a35daf1a9e6b5f268a5212333898f9a5a22db2ef73c2f0f9","counts":{"pending":5,"sending":3,"done":3,"failed":0,"unknown":1,"unchanged":0,"skipped":0,"quarantined":0},"actions":{"create":12,"update":0,"delete":0,"call":0},"title":"Import rules.xlsx into rules","kind":"import","chat_id":"chat_5760ad6104f04d27","proposer":"mina","approver":"mina","channel":"1003","channel_name":"Juniper Pets","environment":"sandbox","resource":"rules","warnings":["Playbook: Left out row 1 above the table: \"Juniper Pets: customer support playbook\".","Playbook: Left out row 17 below the table: \"* Note: days are calendar days, counted \u2026\"."],"pause":null,"undo_of":null,"needs_second_approver":false,"can":{"approve":false,"reject":false,"revise":false,"resume":false,"undo":false,"decide":false},"created_at":"2026-12-29T03:25:15.827622Z","expires_at":"2026-12-30T03:25:15.827622Z"}}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 12, 'run_18d6ca65d0bd9cc5', '', 'activity', '{"id":"chg_6a681ac7d7518062","type":"change_set","content":{"id":"chg_6a681ac7d7518062","status":"partial","digest":"6a10d960c4f2de84a35daf1a9e6b5f268a5212333898f9a5a22db2ef73c2f0f9","counts":{"pending":5,"sending":0,"done":3,"failed":0,"unknown":4,"unchanged":0,"skipped":0,"quarantined":0},"actions":{"create":12,"update":0,"delete":0,"call":0},"title":"Import rules.xlsx into rules","kind":"import","chat_id":"chat_5760ad6104f04d27","proposer":"mina","approver":"mina","channel":"1003","channel_name":"Juniper Pets","environment":"sandbox","resource":"rules","warnings":["Playbook: Left out row 1 above the table: \"Juniper Pets: customer support playbook\".","Playbook: Left out row 17 below the table: \"* Note: days are calendar days, counted \u2026\"."],"pause":{"code":"stopped","detail":"The user stopped it."},"undo_of":null,"needs_second_approver":false,"can":{"approve":false,"reject":false,"revise":false,"resume":true,"undo":true,"decide":true},"created_at":"2026-12-29T03:25:15.827622Z","expires_at":"2026-12-30T03:25:15.827622Z"}}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 13, 'run_18d6ca65d0bd9cc5', '', 'text', '{"id":"msg_0f32ec380998c8d9","text":"Not all applied: **Import rules.xlsx into rules**. 3 done, 4 unknown, 5 not sent.\n\nIt was stopped.\n\n- Playbook row 7 (Delivery / The order has not left the warehouse): The API answered 502: Bad gateway.\n- Playbook row 8 (Delivery / The order is on its way): The API answered 502: Bad gateway.\n- Playbook row 9 (Delivery / Marked as delivered, but not received): The API answered 502: Bad gateway.\n- Playbook row 10 (Exchange / Wrong size or colour chosen): The API answered 502: Bad gateway.\n\nAn unknown write may or may not have happened. It is not sent again unless you decide so.\n\nResume it to send the rest.","first":true,"covers":"chg_6a681ac7d7518062"}');
INSERT INTO public.events VALUES ('chat_5760ad6104f04d27', 14, 'run_18d6ca65d0bd9cc5', '', 'text_end', '{"id":"msg_0f32ec380998c8d9"}');


INSERT INTO public.files VALUES ('file_2c821686359eb6ae', 'chat_e3cc1a71b8e1d149', 'mina', 'manual.md', 87, 'text', 'upload', NULL, 1798514713.798502);
INSERT INTO public.files VALUES ('file_8d8ebe1bff38c987', 'chat_e3cc1a71b8e1d149', 'mina', 'rules-1001.xlsx', 5785, 'sheet', 'report', NULL, 1798514714.222922);
INSERT INTO public.files VALUES ('file_7c4e6fc1cb91d04b', 'chat_6fd5de65db8d7232', 'mina', 'diagnose_channel.md', 445, 'text', 'output', NULL, 1798514714.6638858);
INSERT INTO public.files VALUES ('file_77c77bda88fc8dda', 'chat_6fd5de65db8d7232', 'mina', 'audit-1001.md', 16, 'text', 'workspace', NULL, 1798514714.697077);
INSERT INTO public.files VALUES ('file_bce63e5edcdcb71d', 'chat_6fd5de65db8d7232', 'mina', 'diagnose_channel.md', 422, 'text', 'output', NULL, 1798514714.6974177);
INSERT INTO public.files VALUES ('file_f53bed20d00b09cc', 'chat_56d8926f8f661a48', 'mina', '질문.csv', 87, 'sheet', 'upload', '[{"name":"\uc9c8\ubb38","header_row":1,"columns":["\uc9c8\ubb38","\ub2f5\ubcc0"],"rows":4,"hidden":false,"notes":["Row 5 has only one cell, \"\ub2f5\uc774 \uc5c6\ub294 \uc9c8\ubb38\", and is kept as data."]}]', 1798514714.7405102);
INSERT INTO public.files VALUES ('file_cc16f2817ed4057c', 'chat_5ba1e59b4b02d983', 'mina', 'faq.csv', 29, 'sheet', 'upload', '[{"name":"faq","header_row":1,"columns":["Question","Answer"],"rows":1,"hidden":false,"notes":[]}]', 1798514715.6920507);
INSERT INTO public.files VALUES ('file_660ae9052781625f', 'chat_5760ad6104f04d27', 'mina', 'rules.xlsx', 7129, 'sheet', 'upload', '[{"name":"Playbook","header_row":3,"columns":["Inquiry type","Branch","Reply","Hand-off condition"],"rows":12,"hidden":false,"notes":["Left out row 1 above the table: \"Juniper Pets: customer support playbook\".","Left out row 17 below the table: \"* Note: days are calendar days, counted \u2026\"."]}]', 1798514715.8054252);


INSERT INTO public.ratings VALUES ('run_931cf75c326a88cd', 'chat_e3cc1a71b8e1d149', 'up', NULL, NULL);


INSERT INTO public.runs VALUES ('run_931cf75c326a88cd', 'chat_e3cc1a71b8e1d149', 1, 'mina', '{"user":"mina","channels":null,"role":"admin"}', 'message', 'first', '{"text":"How long do returns take?","files":["file_2c821686359eb6ae"]}', 'finished', false, false, 1, '1001', 2, 200, 80, 20, 0, 1798514713.8227084, 1798514714.1233366);
INSERT INTO public.runs VALUES ('run_993afff0fe992fb6', 'chat_e3cc1a71b8e1d149', 2, 'mina', '{"user":"mina","channels":null,"role":"admin"}', 'message', 'msg_d8253b58311a6ac2', '{"text":"And exchanges?","files":[]}', 'failed', false, false, 9, '1001', 1, 0, 0, 0, 0, 1798514714.1443226, 1798514714.1608555);
INSERT INTO public.runs VALUES ('run_efa6e32de59cca72', 'chat_e3cc1a71b8e1d149', 3, 'mina', '{"user":"mina","channels":null,"role":"admin"}', 'message', 'msg_143df575526aad23', '{"text":"/export rules","files":[]}', 'finished', false, false, 12, '1001', 0, 0, 0, 0, 0, 1798514714.1740375, 1798514714.232675);
INSERT INTO public.runs VALUES ('run_ac2e7b35d1a5636e', 'chat_6993a29a923f7d05', 1, 'mina', '{"user":"mina","channels":null,"role":"admin"}', 'inbound', 'mail-1', '{"text":"Hello there.","files":[],"source":"email","skipped":[],"channel":"1001","channel_name":"Maple Outfitters"}', 'finished', false, true, 1, '1001', 1, 100, 40, 10, 0, 1798514714.245837, 1798514714.3001425);
INSERT INTO public.runs VALUES ('run_81abcec422d7e633', 'chat_5760ad6104f04d27', 1, 'mina', '{"user":"mina","channels":null,"role":"admin"}', 'message', 'msg_597c16af5cbec968', '{"text":"/import rules","files":["file_660ae9052781625f"]}', 'finished', false, false, 1, '1003', 0, 0, 0, 0, 0, 1798514715.8192875, 1798514715.882712);
INSERT INTO public.runs VALUES ('run_63ff404a33741f8b', 'chat_6fd5de65db8d7232', 1, 'mina', '{"user":"mina","channels":null,"role":"admin"}', 'message', 'msg_5696e8b71b265557', '{"text":"Audit two channels","files":[]}', 'failed', false, true, 1, NULL, 3, 200, 80, 20, 0, 1798514714.314148, 1798514714.7242877);
INSERT INTO public.runs VALUES ('run_b325f592a943b6eb', 'chat_56d8926f8f661a48', 1, 'mina', '{"user":"mina","channels":null,"role":"admin"}', 'message', 'msg_b9c6fa9f994ab8a9', '{"text":"/import knowledge","files":["file_f53bed20d00b09cc"]}', 'finished', false, false, 1, '1001', 0, 0, 0, 0, 0, 1798514714.752698, 1798514714.8316648);
INSERT INTO public.runs VALUES ('run_9699d5ad2f489f5b', 'chat_56d8926f8f661a48', 2, 'mina', '{"user":"mina","channels":null,"role":"admin"}', 'apply', NULL, '{"change":"chg_5924c7a74b68b8ac"}', 'finished', false, true, 8, '1001', 0, 0, 0, 0, 0, 1798514714.8555925, 1798514715.0941858);
INSERT INTO public.runs VALUES ('run_4e992081e433e3fc', 'chat_49d37c6e5b13c383', 1, 'mina', '{"user":"mina","channels":null,"role":"admin"}', 'message', 'msg_eda50c7c1f9296a9', '{"text":"/diagnose","files":[]}', 'finished', false, false, 1, '1002', 0, 0, 0, 0, 0, 1798514715.1147127, 1798514715.2858622);
INSERT INTO public.runs VALUES ('run_384421ac40f139bd', 'chat_49d37c6e5b13c383', 2, 'mina', '{"user":"mina","channels":null,"role":"admin"}', 'message', 'msg_e9e4f44bd0661211', '{"text":"/fix","files":[]}', 'finished', false, false, 8, '1002', 0, 0, 0, 0, 0, 1798514715.292253, 1798514715.678703);
INSERT INTO public.runs VALUES ('run_5746851c4c8939b0', 'chat_5ba1e59b4b02d983', 1, 'mina', '{"user":"mina","channels":null,"role":"admin"}', 'message', 'msg_21685f3b81de9d35', '{"text":"/import knowledge","files":["file_cc16f2817ed4057c"]}', 'finished', false, false, 1, '1004', 0, 0, 0, 0, 0, 1798514715.701889, 1798514715.786457);
INSERT INTO public.runs VALUES ('run_18d6ca65d0bd9cc5', 'chat_5760ad6104f04d27', 2, 'mina', '{"user":"mina","channels":null,"role":"admin"}', 'apply', NULL, '{"change":"chg_6a681ac7d7518062"}', 'cancelled', true, true, 8, '1003', 0, 0, 0, 0, 0, 1798514715.8967679, 1798514717.6505685);


INSERT INTO public.search_parts VALUES ('file_2c821686359eb6ae', 0, true, '[["# Returns\nItems can be returned within 14 days.\n반품 배송비는 무료입니다.",1,1,5,null,null]]');
INSERT INTO public.search_parts VALUES ('file_f53bed20d00b09cc', 0, true, '[["질문: Returns policy | 답변: 새 답변입니다",2,2,2,null,"질문"],["질문: 배송 기간 | 답변: 이틀",3,3,3,null,"질문"],["질문: 반품 비용 | 답변: 무료",4,4,4,null,"질문"],["질문: 답이 없는 질문",5,5,5,null,"질문"]]');
INSERT INTO public.search_parts VALUES ('file_cc16f2817ed4057c', 0, true, '[["Question: Hours | Answer: 9 to 6",2,2,2,null,"faq"]]');
INSERT INTO public.search_parts VALUES ('file_660ae9052781625f', 0, true, '[["Juniper Pets: customer support playbook",1,1,1,null,"Playbook"],["Inquiry type: Refund | Branch: Unopened, and delivered within the last 7 days | Reply: We will refund it in full. Book a free collection under My orders; the money arrives within 3 working days of the parcel reaching us. | Hand-off condition: The customer says that a refund is more than 3 working days late",4,4,4,null,"Playbook"],["Inquiry type: Refund | Branch: Opened, and delivered within the last 7 days | Reply: Opened food and treats cannot be refunded. Other items can, if unused, less $4 for the return. | Hand-off condition: The customer says that the product made their pet ill",5,5,5,null,"Playbook"],["Inquiry type: Refund | Branch: Delivered more than 7 days ago | Reply: The 7 days for returns have passed. If the item is faulty, the one-year warranty still applies. | Hand-off condition: The item is faulty, or the customer asks for an exception",6,6,6,null,"Playbook"],["Inquiry type: Delivery | Branch: The order has not left the warehouse | Reply: Orders placed before 14:00 on a working day leave that day. We send a tracking link as soon as yours does. | Hand-off condition: The order was placed more than 2 working days ago",7,7,7,null,"Playbook"],["Inquiry type: Delivery | Branch: The order is on its way | Reply: Delivery takes 2 to 3 working days. You can follow the parcel under My orders. | Hand-off condition: Tracking has not changed for 3 days",8,8,8,null,"Playbook"],["Inquiry type: Delivery | Branch: Marked as delivered, but not received | Reply: Please look at the courier''s photo in the tracking link, and check with your neighbours or front desk. | Hand-off condition: The customer has checked and still cannot find the parcel",9,9,9,null,"Playbook"],["Inquiry type: Exchange | Branch: Wrong size or colour chosen | Reply: Unused items can be exchanged once within 7 days. The return costs $4. | Hand-off condition: The size or colour that they want is out of stock",10,10,10,null,"Playbook"],["Inquiry type: Exchange | Branch: The item arrived damaged, or is not what was ordered | Reply: We are sorry. Please send a photo of the item and its label, and we will replace it free of charge. | Hand-off condition: The customer has sent the photo",11,11,11,null,"Playbook"],["Inquiry type: Cancel an order | Branch: Before dispatch | Reply: You can cancel it yourself under My orders. The payment is released at once.",12,12,12,null,"Playbook"],["Inquiry type: Cancel an order | Branch: After dispatch | Reply: The order can no longer be cancelled, but you can return it unopened within 7 days of delivery. | Hand-off condition: The order is worth more than $200",13,13,13,null,"Playbook"],["Inquiry type: Subscription | Branch: The customer wants to skip, pause or stop | Reply: Go to My subscriptions at least 2 days before the next delivery. There is no fee. | Hand-off condition: The customer was charged after stopping",14,14,14,null,"Playbook"],["Inquiry type: Payment | Branch: The card was declined | Reply: Please check the expiry date and the limit, or try another way to pay. Never send a card number in this chat. | Hand-off condition: The customer was charged twice, or charged without an order",15,15,15,null,"Playbook"],["* Note: days are calendar days, counted from the day after delivery. The shop is fictional.",17,17,17,null,"Playbook"]]');


INSERT INTO public.upstream_tokens VALUES ('65004a1aefad746accb996f00a253ac3484cd05cd62ef1d8f59ed37b5f946584', 'gAAAAABrMygZyRbTbEjW9YxtONAf9IlW1GHH0TjWazckUZNnOzQEXs3pej1AcHEf0KAzHygZJUaVFoOlhdEL_pOz8-Gjp7kLaTr1d0DzAvastGb5q58ybur4m514KoznPAVnKJsA2Z5prphVq2myxRlGzsTK0yqE11LYKoWkmIWcXKGYBHiYKL8fBmOd4lTtESSSNeY2M91LfJya_Ecmi764T5siFBIL2F6YSubMjn-_fsSS2I1UDuH9VqYZJj2mdy9sm60G4RfEkrWzzK2ULT0rMcjygr2ttZIdQzsNzsaz3iwsRk_1KpBylRrw9aVi5p_VBLShCip1amkoorUXb6FfUYGXBkkUU8q1Np6lrirZiP2NnHkqRPrPs_mgYFyuEhDxPskyIxOHX8cSrlq-HVRJqhw1YlEbBuBM_ew1QDpDjssQ1HUkx6w=', 1, 0);


INSERT INTO public.workspace VALUES ('chat_6fd5de65db8d7232', 'plan', '1', '{"number":1,"steps":[{"scene":"audit-channel","task":"","each":["1001","1004"],"sent_back":0,"feedback":"","replies":""},{"scene":"audit-report","task":"","each":null,"sent_back":0,"feedback":"","replies":""}],"origin":"run_63ff404a33741f8b","message":"Audit two channels","routed":false}');
INSERT INTO public.workspace VALUES ('chat_6fd5de65db8d7232', 'marker', '1/1/1001', '{"plan":1,"step":1,"part":"1001","status":"done","note":"Fine.","blockers":[],"files":["file_77c77bda88fc8dda"]}');
INSERT INTO public.workspace VALUES ('chat_6fd5de65db8d7232', 'result', 'audit/1001', '{"name":"audit","part":"1001","file_id":"file_77c77bda88fc8dda","file_name":"audit-1001.md"}');
INSERT INTO public.workspace VALUES ('chat_6fd5de65db8d7232', 'claim', 'C1', '{"number":1,"claim":"1001 was read.","source":"file_7c4e6fc1cb91d04b","file_name":"diagnose_channel.md","quote":"1001","line":1,"page":null,"sheet":null,"row":null}');
INSERT INTO public.workspace VALUES ('chat_6fd5de65db8d7232', 'marker', '1/1/1004', '{"plan":1,"step":1,"part":"1004","status":"failed","note":"The model failed (HTTP 400): The model is down.","blockers":[],"files":[]}');
INSERT INTO public.workspace VALUES ('chat_6fd5de65db8d7232', 'marker', '1/1', '{"plan":1,"step":1,"part":null,"status":"failed","note":"1 of 2 parts are done.","blockers":["1004: The model failed (HTTP 400): The model is down."],"files":[]}');


SELECT pg_catalog.setval('public.audit_id_seq', 61, true);


ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);


ALTER TABLE ONLY public.audit
    ADD CONSTRAINT pk_audit PRIMARY KEY (id);


ALTER TABLE ONLY public.change_items
    ADD CONSTRAINT pk_change_items PRIMARY KEY (change_id, "position");


ALTER TABLE ONLY public.change_sets
    ADD CONSTRAINT pk_change_sets PRIMARY KEY (id);


ALTER TABLE ONLY public.chats
    ADD CONSTRAINT pk_chats PRIMARY KEY (id);


ALTER TABLE ONLY public.credentials
    ADD CONSTRAINT pk_credentials PRIMARY KEY (id);


ALTER TABLE ONLY public.events
    ADD CONSTRAINT pk_events PRIMARY KEY (chat_id, seq);


ALTER TABLE ONLY public.file_metadata
    ADD CONSTRAINT pk_file_metadata PRIMARY KEY (file_id, name);


ALTER TABLE ONLY public.files
    ADD CONSTRAINT pk_files PRIMARY KEY (id);


ALTER TABLE ONLY public.judged_days
    ADD CONSTRAINT pk_judged_days PRIMARY KEY (day);


ALTER TABLE ONLY public.processes
    ADD CONSTRAINT pk_processes PRIMARY KEY (id);


ALTER TABLE ONLY public.ratings
    ADD CONSTRAINT pk_ratings PRIMARY KEY (run_id);


ALTER TABLE ONLY public.runs
    ADD CONSTRAINT pk_runs PRIMARY KEY (id);


ALTER TABLE ONLY public.search_parts
    ADD CONSTRAINT pk_search_parts PRIMARY KEY (file_id, number);


ALTER TABLE ONLY public.search_vectors
    ADD CONSTRAINT pk_search_vectors PRIMARY KEY (scope, hash);


ALTER TABLE ONLY public.upstream_tokens
    ADD CONSTRAINT pk_upstream_tokens PRIMARY KEY (key);


ALTER TABLE ONLY public.workspace
    ADD CONSTRAINT pk_workspace PRIMARY KEY (chat_id, kind, key);


CREATE INDEX ix_audit_at ON public.audit USING btree (at);


CREATE INDEX ix_audit_channel_id ON public.audit USING btree (channel, id);


CREATE INDEX ix_change_items_change_id_status_position_action ON public.change_items USING btree (change_id, status, "position", action);


CREATE INDEX ix_change_items_echoed ON public.change_items USING btree (change_id) WHERE (echo IS NOT NULL);


CREATE INDEX ix_change_sets_channel_status ON public.change_sets USING btree (channel, status);


CREATE INDEX ix_change_sets_chat_id_created_at ON public.change_sets USING btree (chat_id, created_at);


CREATE INDEX ix_change_sets_status_expires_at ON public.change_sets USING btree (status, expires_at);


CREATE INDEX ix_chats_lease_until ON public.chats USING btree (lease_until) WHERE (lease_until IS NOT NULL);


CREATE INDEX ix_chats_owner_lease_until ON public.chats USING btree (owner, lease_until) WHERE (lease_until IS NOT NULL);


CREATE UNIQUE INDEX ix_chats_owner_thread ON public.chats USING btree (owner, thread);


CREATE INDEX ix_chats_owner_updated_at_id ON public.chats USING btree (owner, updated_at, id);


CREATE UNIQUE INDEX ix_credentials_hash ON public.credentials USING btree (hash);


CREATE INDEX ix_files_chat_id_created_at ON public.files USING btree (chat_id, created_at);


CREATE INDEX ix_ratings_chat_id ON public.ratings USING btree (chat_id);


CREATE UNIQUE INDEX ix_runs_chat_id_message_id ON public.runs USING btree (chat_id, message_id);


CREATE UNIQUE INDEX ix_runs_chat_id_number ON public.runs USING btree (chat_id, number);


CREATE INDEX ix_runs_chat_id_status ON public.runs USING btree (chat_id, status);


CREATE INDEX ix_runs_owner_created_at ON public.runs USING btree (owner, created_at);


CREATE INDEX ix_search_vectors_expires_at ON public.search_vectors USING btree (expires_at);


