CREATE TABLE public.firmloop_account_names (
    name text NOT NULL,
    account text NOT NULL
);
CREATE TABLE public.firmloop_account_subjects (
    subject text NOT NULL,
    account text NOT NULL,
    kind text NOT NULL
);
CREATE TABLE public.firmloop_accounts (
    id text NOT NULL,
    source text NOT NULL,
    name text NOT NULL,
    display_name text,
    signed_out_at bigint
);
CREATE TABLE public.firmloop_cases (
    id text NOT NULL,
    domain text NOT NULL,
    status text NOT NULL,
    seq bigint NOT NULL,
    started_at bigint NOT NULL,
    changed_at bigint NOT NULL,
    due_at bigint,
    overdue_at bigint,
    leased_until bigint DEFAULT 0 NOT NULL,
    pickups integer DEFAULT 0 NOT NULL,
    salt text NOT NULL,
    state text NOT NULL,
    code text DEFAULT ''::text NOT NULL,
    running_until bigint DEFAULT 0 NOT NULL,
    tenant text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.firmloop_children (
    case_id text NOT NULL,
    group_id text NOT NULL,
    "position" integer NOT NULL,
    ended integer NOT NULL,
    sealed integer NOT NULL
);
CREATE TABLE public.firmloop_code_versions (
    domain text NOT NULL,
    id text NOT NULL,
    version text NOT NULL,
    operators text NOT NULL,
    registered_at bigint NOT NULL,
    rollbacks bigint NOT NULL,
    rolled_back_by text,
    readers text DEFAULT '[]'::text NOT NULL,
    effects text DEFAULT '[]'::text NOT NULL
);
CREATE TABLE public.firmloop_counters (
    name text NOT NULL,
    drawn bigint NOT NULL
);
CREATE TABLE public.firmloop_events (
    case_id text NOT NULL,
    seq bigint NOT NULL,
    at bigint NOT NULL,
    decision bigint NOT NULL,
    kind text NOT NULL,
    actor text,
    data text NOT NULL,
    content text NOT NULL,
    hash text NOT NULL
);
CREATE TABLE public.firmloop_holds (
    queue text NOT NULL,
    permit integer NOT NULL,
    case_id text NOT NULL
);
CREATE TABLE public.firmloop_inbox (
    case_id text NOT NULL,
    seq bigint NOT NULL,
    audience text NOT NULL,
    urgency bigint NOT NULL,
    domain text NOT NULL,
    kind text NOT NULL,
    cost bigint DEFAULT 0 NOT NULL,
    hidden_from text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.firmloop_last_roles (
    name text NOT NULL,
    roles text NOT NULL
);
CREATE TABLE public.firmloop_outbox (
    subscriber text NOT NULL,
    case_id text NOT NULL,
    seq bigint NOT NULL,
    kind text NOT NULL,
    due_at bigint NOT NULL,
    attempts integer DEFAULT 0 NOT NULL
);
CREATE TABLE public.firmloop_outbox_pauses (
    subscriber text NOT NULL,
    paused_until bigint NOT NULL
);
CREATE TABLE public.firmloop_paused_threads (
    case_id text NOT NULL,
    thread_id text NOT NULL,
    owner text
);
CREATE TABLE public.firmloop_payloads (
    case_id text NOT NULL,
    ref text NOT NULL,
    body bytea NOT NULL
);
CREATE TABLE public.firmloop_possible_names (
    account text NOT NULL,
    kind text NOT NULL,
    name text NOT NULL
);
CREATE TABLE public.firmloop_probes (
    id text NOT NULL,
    filler bytea NOT NULL
);
CREATE TABLE public.firmloop_readers (
    case_id text NOT NULL,
    reader text NOT NULL,
    since bigint NOT NULL
);
CREATE TABLE public.firmloop_references (
    case_id text NOT NULL,
    digest text NOT NULL,
    role text NOT NULL
);
CREATE TABLE public.firmloop_secrets (
    name text NOT NULL,
    secret text NOT NULL
);
CREATE TABLE public.firmloop_sessions (
    id text NOT NULL,
    name text NOT NULL,
    content text NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.firmloop_speakers (
    thread text NOT NULL,
    name text NOT NULL
);
CREATE TABLE public.firmloop_spellings (
    name text NOT NULL,
    spelling text NOT NULL
);
CREATE TABLE public.firmloop_store (
    id text NOT NULL,
    version integer NOT NULL
);
COMMENT ON TABLE public.firmloop_store IS 'A Firmloop store, set up by postgres with search_path=DEFAULT';
CREATE TABLE public.firmloop_subscriptions (
    kind text NOT NULL,
    subscriber text NOT NULL
);
CREATE TABLE public.firmloop_suspensions (
    id text NOT NULL,
    tenant text NOT NULL,
    domain text NOT NULL,
    tool text NOT NULL,
    operators text NOT NULL,
    suspended_by text NOT NULL,
    reason text NOT NULL,
    at bigint NOT NULL,
    lifted_by text,
    lifted_at bigint
);
CREATE TABLE public.firmloop_terms (
    case_id text NOT NULL,
    term bytea NOT NULL,
    seq bigint NOT NULL,
    since bigint NOT NULL
);
CREATE TABLE public.firmloop_threads (
    case_id text NOT NULL,
    owner text NOT NULL
);
CREATE TABLE public.firmloop_waiters (
    case_id text NOT NULL,
    queue text NOT NULL,
    permits integer NOT NULL,
    since bigint NOT NULL
);
CREATE TABLE public.firmloop_wakeups (
    id text NOT NULL,
    queue text NOT NULL
);
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~half-signed', 'invoices', 'waiting', 7, 1893456000000000, 1893456000000000, 1894000320000000, 1894060800000000, 0, 0, '6f8b37adecf78d2b690da2394be2e7c0', '{"id":"t822b33ad87c148a0~half-signed","seq":7,"head":"k46256385d74bd14f7c98a7aec5e8ac1aa234683a03e07f4e52af9d1f45e07d7a","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","labelled":[2,"128229d4dcdeb35ff69a9997c14a801b"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","request":{"id":"t822b33ad87c148a0~half-signed:3-4e465f","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"4e465ff7d41a230f9504280a7b53990d","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~half-signed","tool":"pay","result":"receipt","arguments":{"task":"b8d76d9ba0846e0be7f8a1e6acfebfb6","case_id":"9e3f50644ca7505a37c4b401df008b9f"},"results":{"task":[1,"b8d76d9ba0846e0be7f8a1e6acfebfb6"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"48af3f51920df1772bf4467a29990a8b","cost":"0","key":"a98622a21f6c02483d1153fd1ef3406a","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"41a8188a1b948a2f8bc29bdf5ebc3b74"},"quorum":2,"approvers":["lea"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0]},"stage_since":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"b8d76d9ba0846e0be7f8a1e6acfebfb6","source":"task"},"goods":{"number":1,"value":"598e32439506c82753bb99d11578e723","source":"signal","writer":"dock"}},"news":1}}', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~no-goods', 'invoices', 'waiting', 7, 1893456000000000, 1893456000000000, 1896048000000000, 1896048000000000, 0, 0, '6d2d66b6ee952f591af4a7eb0dca1c5f', '{"id":"t822b33ad87c148a0~no-goods","seq":7,"head":"k8092f6145eff6967f0b6227427cc9002a77ca1312c04efaafa25c96e32d15837","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"1f757a3f2f3a5ff64d133764e9aa0f74","wake_at":1896048000000000,"awaited":[{"kind":"signal","name":"goods","role":"warehouse","until":1896048000000000}],"signal_deadlines":{"goods":1896048000000000},"labelled":[2,"ac607234278be4bf8d369a4af04b14cf"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~no-goods","tool":"pay","result":"receipt","arguments":{"task":"a642e63484d5ab02bc96e0047580818f","case_id":"7f697007af8cac52a43eec2ac8da345a"},"results":{"task":[1,"a642e63484d5ab02bc96e0047580818f"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"7a6177c507058ffce95d55aab84167de","cost":"0","key":"12da962f1aa5fe23215a889369618d73","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"6cd55c43c8de50fef4867d5dedfa205d"},"request":{"id":"t822b33ad87c148a0~no-goods:3-2e4b65","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"2e4b6506373cef523fa183bf79cc0792","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~no-goods","tool":"pay","result":"receipt","arguments":{"task":"a642e63484d5ab02bc96e0047580818f","case_id":"7f697007af8cac52a43eec2ac8da345a"},"results":{"task":[1,"a642e63484d5ab02bc96e0047580818f"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"7a6177c507058ffce95d55aab84167de","cost":"0","key":"12da962f1aa5fe23215a889369618d73","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"6cd55c43c8de50fef4867d5dedfa205d"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"a642e63484d5ab02bc96e0047580818f","source":"task"}}}}', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~pending', 'invoices', 'waiting', 11, 1893456000000000, 1893456000000000, 1894060800000000, 1894060800000000, 0, 0, '35a228afde563288eeea70198e503b42', '{"id":"t822b33ad87c148a0~pending","seq":11,"head":"k17e04c0bdfd9475dfce1285e134d6039b98d8e4761be7e240b7e71d4b36ecf48","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"8a8f12b5f3e7cde3587585941a19dcba","wake_at":1894060800000000,"awaited":[{"kind":"confirmation","name":"pay","role":"bank","until":1894060800000000}],"labelled":[2,"f31b29f6d29efe1d6a26557c48547cfc"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~pending","tool":"pay","result":"receipt","arguments":{"task":"2fa7e22bc1ca6838d201de4070415f0c","case_id":"265c3986f3004c613e9b706438431987"},"results":{"task":[1,"2fa7e22bc1ca6838d201de4070415f0c"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"21042f36b96a782b6a79811114c3e4a3","cost":"0","key":"e7788b60ecd7d82c5553255b7d5f682f","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"9e72f0db0603ffa9d5e0f1301af6b0f7"},"request":{"id":"t822b33ad87c148a0~pending:3-ad088e","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"ad088eb0da8076ed90f40a05429aa8c3","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~pending","tool":"pay","result":"receipt","arguments":{"task":"2fa7e22bc1ca6838d201de4070415f0c","case_id":"265c3986f3004c613e9b706438431987"},"results":{"task":[1,"2fa7e22bc1ca6838d201de4070415f0c"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"21042f36b96a782b6a79811114c3e4a3","cost":"0","key":"e7788b60ecd7d82c5553255b7d5f682f","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"9e72f0db0603ffa9d5e0f1301af6b0f7"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000}},"exclusive":"9e72f0db0603ffa9d5e0f1301af6b0f7","claim":{"seq":9,"snapshot":{"case":"t822b33ad87c148a0~pending","tool":"pay","result":"receipt","arguments":{"task":"2fa7e22bc1ca6838d201de4070415f0c","case_id":"265c3986f3004c613e9b706438431987"},"results":{"task":[1,"2fa7e22bc1ca6838d201de4070415f0c"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"21042f36b96a782b6a79811114c3e4a3","cost":"0","key":"e7788b60ecd7d82c5553255b7d5f682f","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"9e72f0db0603ffa9d5e0f1301af6b0f7"},"at":1893456000000000,"sends":1,"terms":{"settle":300000000,"confirmed_by":"bank"},"pending_until":1894060800000000},"used":{"steps":"1","spend":"0"}},"domain":{"results":{"task":{"number":1,"value":"2fa7e22bc1ca6838d201de4070415f0c","source":"task"},"goods":{"number":1,"value":"ca5d8922263978d538d0c93758409751","source":"signal","writer":"dock"}},"news":1}}', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~run/~invoices.open', 'invoices', 'waiting', 4, 1893456000000000, 1893456000000000, 1894000320000000, 1894060800000000, 0, 0, 'faae07abaf880d84aacfe4a4f54fe231', '{"id":"t822b33ad87c148a0~run/~invoices.open","seq":4,"head":"k48f06102fae201bec86d862d4e5e258cd67ad2ec975623eb2ce74a80e1ca0d16","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","labelled":[3,"5cb0fe4df16c8b9a5d2a495dc49ff2c9"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","request":{"id":"t822b33ad87c148a0~run/~invoices.open:4-a56d8c","seq":4,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["legal"],"excluded":["ann"]},"body":"a56d8cd38109265ec96f235dd9ce3d93","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~run/~invoices.open","tool":"pay","result":"receipt","arguments":{"task":"3b4416e59ac47f48117ad819a7424512","case_id":"7bec8c3b2bee1bb7fada4dc90f796a41"},"results":{"task":[1,"3b4416e59ac47f48117ad819a7424512"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"7fbfaf9fca11ce0f0e772a2be0d9393f","cost":"0","key":"2903783aa69d9e523c2849f24f64854e","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"3edaab4712dc8f8981a83f2a69dee2a7"},"quorum":2,"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}]},"parent":{"case":"t822b33ad87c148a0~run","result":"invoices","position":2,"concurrency":10,"domains":["runs"]}},"domain":{"results":{"task":{"number":1,"value":"3b4416e59ac47f48117ad819a7424512","source":"task"}}}}', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~not-due', 'invoices', 'waiting', 8, 1893456000000000, 1893456000000000, 1893715200000000, NULL, 0, 0, 'a17c5198234671f0c7ac779dd0aff9d6', '{"id":"t822b33ad87c148a0~not-due","seq":8,"head":"k4126aaa3a1124de3392ad80e745b6b5fd6767425f1434da4cb5dd8411abf56ec","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"dbc90e564a748c820159c87c4ab77b88","wake_at":1893715200000000,"awaited":[{"kind":"time","name":"pay","until":1893715200000000}],"labelled":[2,"eb0db0fe69d07cd6c9223cd1f91c9959"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~not-due","tool":"pay","result":"receipt","arguments":{"task":"d82051d1adca35224a505cdba2f44296","case_id":"f4af9ea461d96d03bf6d473c8f99071b"},"results":{"task":[1,"d82051d1adca35224a505cdba2f44296"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"96953bf3f8f3a9110164bd97df4c681a","cost":"0","key":"c710dd2eb65dacec10cde053199b924d","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893715200000000,"exclusive":"a0e53cd92469349e6fd4edb6e3240c76"},"request":{"id":"t822b33ad87c148a0~not-due:3-3a4032","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"3a40320cdb4062d82efe7be8f8043496","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~not-due","tool":"pay","result":"receipt","arguments":{"task":"d82051d1adca35224a505cdba2f44296","case_id":"f4af9ea461d96d03bf6d473c8f99071b"},"results":{"task":[1,"d82051d1adca35224a505cdba2f44296"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"96953bf3f8f3a9110164bd97df4c681a","cost":"0","key":"c710dd2eb65dacec10cde053199b924d","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893715200000000,"exclusive":"a0e53cd92469349e6fd4edb6e3240c76"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"d82051d1adca35224a505cdba2f44296","source":"task"},"goods":{"number":1,"value":"3726d39775f8775fc1b28322e65f74f6","source":"signal","writer":"dock"}},"news":1}}', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~run', 'runs', 'waiting', 4, 1893456000000000, 1893456000000000, NULL, NULL, 0, 0, '9b81b0322441724a9f3469d9cb88e1cb', '{"id":"t822b33ad87c148a0~run","seq":4,"head":"kc260b17b17e85b65b41f403c6edfe8b3a3716b459623e7625a76c770e435436e","workflow":{"domain":"runs","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"624995c8651864a037f3089aef2c9bbe","awaited":[{"kind":"children","name":"invoices"}],"readers":{"users":["ann"],"roles":["operator"]},"code":"ab29695fbb7b","children":{"invoices":{"tool":"split","domain":"invoices","total":2,"concurrency":10,"tasks":"228309a1287eef1a9ce146e864e63e44","inputs":{"task":1},"sources":["task"],"started":2}},"used":{"steps":"1"}},"domain":{"results":{"task":{"number":1,"value":"ed59a78fc4205e9dc2036523a620fb46","source":"task"}}}}', 'ab29695fbb7b', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~run/~invoices.refused', 'invoices', 'rejected', 6, 1893456000000000, 1893456000000000, NULL, NULL, 0, 0, '9faaf88e07537ac4965125acb0d63da0', '{"id":"t822b33ad87c148a0~run/~invoices.refused","seq":6,"head":"k90270d57cc6c280066969054ceb5568758dd1a6bb6af04ad0ba88d78e4723131","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"rejected","reason":"de9f461e5e31f697d225c808fca4ae20","cause":"stuck","labelled":[3,"eb6f5d90512964cfb3c5167a17e78afe"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","parent":{"case":"t822b33ad87c148a0~run","result":"invoices","position":1,"concurrency":10,"domains":["runs"]},"declined":{"pay":{"fate":"rejected","snapshot":{"case":"t822b33ad87c148a0~run/~invoices.refused","tool":"pay","result":"receipt","arguments":{"task":"be52717de4525a7f931d181e6fb0e6a6","case_id":"5c514c1a0c2a617fd17645b9e0c66c5e"},"results":{"task":[1,"be52717de4525a7f931d181e6fb0e6a6"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"cb20c638bd6bd9fdf197c3b0ed202832","cost":"0","key":"740ec0f6fad69f75607e9e208beed324","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"687f4fff8164dbc5444c952bb9c41f96"},"reason":"c6d54bce313c2b91a8fecf85dd6c99c4"}},"rejections":[{"fate":"rejected","snapshot":{"case":"t822b33ad87c148a0~run/~invoices.refused","tool":"pay","result":"receipt","arguments":{"task":"be52717de4525a7f931d181e6fb0e6a6","case_id":"5c514c1a0c2a617fd17645b9e0c66c5e"},"results":{"task":[1,"be52717de4525a7f931d181e6fb0e6a6"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"cb20c638bd6bd9fdf197c3b0ed202832","cost":"0","key":"740ec0f6fad69f75607e9e208beed324","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"687f4fff8164dbc5444c952bb9c41f96"},"reason":"c6d54bce313c2b91a8fecf85dd6c99c4"}]},"domain":{"results":{"task":{"number":1,"value":"be52717de4525a7f931d181e6fb0e6a6","source":"task"}}}}', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~queued', 'invoices', 'waiting', 8, 1893456000000000, 1893456000000000, NULL, 1893456900000000, 0, 0, 'c55923ac2623f0d45108d3cad3ed4924', '{"id":"t822b33ad87c148a0~queued","seq":8,"head":"k4a1ceb193e27144f0b0aff6b9e23cc7112c0e0f7714cc2145affa940ebd35ad0","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"f075504a870e19634041fa69f1d6a33f","awaited":[{"kind":"exclusive","name":"pay"}],"labelled":[2,"dd4b2dcea2776c7818d26d2ddd40bf72"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~queued","tool":"pay","result":"receipt","arguments":{"task":"755e4783c5564013311bf5d55de2cf1b","case_id":"b7e956364be119854e2b84d1c84f838e"},"results":{"task":[1,"755e4783c5564013311bf5d55de2cf1b"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"0f8d836acbd2de8761ed869308104f1c","cost":"0","key":"3a779f5a143520a42d667144674bf88c","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"3a0581df68286ee7e294d4e0176a71f1"},"request":{"id":"t822b33ad87c148a0~queued:3-d377d3","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"d377d38394ea007db17a7d07d1483904","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~queued","tool":"pay","result":"receipt","arguments":{"task":"755e4783c5564013311bf5d55de2cf1b","case_id":"b7e956364be119854e2b84d1c84f838e"},"results":{"task":[1,"755e4783c5564013311bf5d55de2cf1b"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"0f8d836acbd2de8761ed869308104f1c","cost":"0","key":"3a779f5a143520a42d667144674bf88c","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"3a0581df68286ee7e294d4e0176a71f1"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"755e4783c5564013311bf5d55de2cf1b","source":"task"},"goods":{"number":1,"value":"6b9500b5572b09b494bba70414e1f345","source":"signal","writer":"dock"}},"news":1}}', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~suspended', 'invoices', 'waiting', 9, 1893456000000000, 1893456000000000, 1893456600000000, NULL, 0, 0, '021648534b2916e3537dc8ad7979e176', '{"id":"t822b33ad87c148a0~suspended","seq":9,"head":"k62a4fb929b6f95cafc9a25f785ef34a3f91d602c93cc0c11f9e1f3d10c9d85b9","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"4d06b7d851d5e32f9c49d2e518f2960d","awaited":[{"kind":"suspension","name":"pay","role":"operator"}],"labelled":[2,"ca39982a1b3f30770ae07f70dc80810e"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~suspended","tool":"pay","result":"receipt","arguments":{"task":"b5bf2d942a5e63764d62b824ddaf0d14","case_id":"71890a414a24432e1b186521ab8a91be"},"results":{"task":[1,"b5bf2d942a5e63764d62b824ddaf0d14"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"03c4b72f7cb8b20b151917cc7d039e6d","cost":"0","key":"9bffc463f7fa151c51bb094b2ad4e808","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"fa5a469ded9f25590158af2c28ccc32f"},"request":{"id":"t822b33ad87c148a0~suspended:3-4dffe6","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"4dffe6bcf37ba7a5d615bf44e73fab69","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~suspended","tool":"pay","result":"receipt","arguments":{"task":"b5bf2d942a5e63764d62b824ddaf0d14","case_id":"71890a414a24432e1b186521ab8a91be"},"results":{"task":[1,"b5bf2d942a5e63764d62b824ddaf0d14"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"03c4b72f7cb8b20b151917cc7d039e6d","cost":"0","key":"9bffc463f7fa151c51bb094b2ad4e808","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"fa5a469ded9f25590158af2c28ccc32f"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"b5bf2d942a5e63764d62b824ddaf0d14","source":"task"},"goods":{"number":1,"value":"ecedb81f2f3ef388e27066c68749de5a","source":"signal","writer":"dock"}},"news":1}}', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_children VALUES ('t822b33ad87c148a0~run/~invoices.open', 't822b33ad87c148a0~run/~invoices', 2, 0, 0);
INSERT INTO public.firmloop_children VALUES ('t822b33ad87c148a0~run/~invoices.refused', 't822b33ad87c148a0~run/~invoices', 1, 1, 0);
INSERT INTO public.firmloop_code_versions VALUES ('invoices', '361fd5f741b9', '1', 'operator', 1798892849108170, 0, NULL, '[]', '["pay"]');
INSERT INTO public.firmloop_code_versions VALUES ('runs', 'ab29695fbb7b', '1', 'operator', 1798892849108170, 0, NULL, '[]', '[]');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"b8d76d9ba0846e0be7f8a1e6acfebfb6"}', 'kd8ee95efb59e3e152c0c39eed18ec6c9134e26989b1f3c2dc2db01f2ba9da1cb');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 2, 1893456000000000, 2, 'labelled', NULL, '{}', '{"value":"128229d4dcdeb35ff69a9997c14a801b"}', 'kc2f625bd629a6e88e3598ca6820b8056776831c964504f58231f48dd9f58e0f9');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 3, 1893456000000000, 3, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"4e465ff7d41a230f9504280a7b53990d","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~half-signed:3-4e465f","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"9e3f50644ca7505a37c4b401df008b9f","task":"b8d76d9ba0846e0be7f8a1e6acfebfb6"},"case":"t822b33ad87c148a0~half-signed","cost":"0","exclusive":"41a8188a1b948a2f8bc29bdf5ebc3b74","frozen":{"now":1893456000000000},"key":"a98622a21f6c02483d1153fd1ef3406a","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"b8d76d9ba0846e0be7f8a1e6acfebfb6"]},"rule":"48af3f51920df1772bf4467a29990a8b","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"9e3f50644ca7505a37c4b401df008b9f","arguments.task":"b8d76d9ba0846e0be7f8a1e6acfebfb6","exclusive":"41a8188a1b948a2f8bc29bdf5ebc3b74","key":"a98622a21f6c02483d1153fd1ef3406a","shown":"4e465ff7d41a230f9504280a7b53990d"}', 'kd80e80a7e559058208ab3cd93754790cc5104ddee4d4bc1562b1a27e82f99991');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 4, 1893456000000000, 4, 'signalled', 'dock', '{"aside":true,"key":"ed904e9d5a29e05dcca39994aae5d3fd","result":"goods","roles":["warehouse"],"version":1}', '{"value":"598e32439506c82753bb99d11578e723"}', 'kc77247c96a9b27f60791eadf92a97c614d67616bddc643db90e48270fefd2b2e');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 5, 1893456000000000, 3, 'approved', 'lea', '{"answer":"1de9c662b7bc5709faf8ecc42125b20a","parts":[0],"request":"t822b33ad87c148a0~half-signed:3-4e465f","roles":["legal"],"tool":"pay"}', '{}', 'ka15ebd22127fa103fae6ed48f38d864006afa9fc4510499cc33533c2acba4ce1');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 6, 1893456000000000, 3, 'stage_opened', NULL, '{"request":"t822b33ad87c148a0~half-signed:3-4e465f","stage":1}', '{}', 'ka6016d3010eee7b4e323d506b4f00e1bc897cda96edc03a35cc72030e0678a4c');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 7, 1893456000000000, 7, 'commented', 'lea', '{}', '{"text":"8dc069780d2ed27de0edc7262eebcd9c"}', 'k46256385d74bd14f7c98a7aec5e8ac1aa234683a03e07f4e52af9d1f45e07d7a');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"a642e63484d5ab02bc96e0047580818f"}', 'kd2e6143c2093d0826f73ef3c53cc481a162a0c4d86d05a599884665d05091217');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 2, 1893456000000000, 2, 'labelled', NULL, '{}', '{"value":"ac607234278be4bf8d369a4af04b14cf"}', 'k167dc073235a99a2a1e9408f4648f9977565fb715c14b66684be0ea40825c706');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 3, 1893456000000000, 3, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"2e4b6506373cef523fa183bf79cc0792","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~no-goods:3-2e4b65","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"7f697007af8cac52a43eec2ac8da345a","task":"a642e63484d5ab02bc96e0047580818f"},"case":"t822b33ad87c148a0~no-goods","cost":"0","exclusive":"6cd55c43c8de50fef4867d5dedfa205d","frozen":{"now":1893456000000000},"key":"12da962f1aa5fe23215a889369618d73","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"a642e63484d5ab02bc96e0047580818f"]},"rule":"7a6177c507058ffce95d55aab84167de","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"7f697007af8cac52a43eec2ac8da345a","arguments.task":"a642e63484d5ab02bc96e0047580818f","exclusive":"6cd55c43c8de50fef4867d5dedfa205d","key":"12da962f1aa5fe23215a889369618d73","shown":"2e4b6506373cef523fa183bf79cc0792"}', 'k25453f552da69208af65406d019c12e6f025770b16fe8ed9d5fd968195e62707');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 4, 1893456000000000, 3, 'approved', 'lea', '{"answer":"b919f2f7eae36eab3006011126b1c94f","parts":[0],"request":"t822b33ad87c148a0~no-goods:3-2e4b65","roles":["legal"],"tool":"pay"}', '{}', 'k084ac2cef5d15ea12e281b8a97c384c3c5e9cf459ae0bca3249c2ee3ff01f74b');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 5, 1893456000000000, 3, 'stage_opened', NULL, '{"request":"t822b33ad87c148a0~no-goods:3-2e4b65","stage":1}', '{}', 'k2737b10ea434941a5487e63868fc3fab0ff82c026e339a7b089453790dfe0e41');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 6, 1893456000000000, 3, 'approved', 'bo', '{"answer":"b919f2f7eae36eab3006011126b1c94f","parts":[1],"request":"t822b33ad87c148a0~no-goods:3-2e4b65","roles":["finance"],"tool":"pay"}', '{}', 'kc65dfa25a4b1a4c4322f39727a452179f1eb24ac833ce07f804ba3fe566d50ba');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 7, 1893456000000000, 7, 'waiting', NULL, '{"awaited":[{"kind":"signal","name":"goods","role":"warehouse","until":1896048000000000}],"decided":{"kind":"wait"},"until":1896048000000000}', '{"reason":"1f757a3f2f3a5ff64d133764e9aa0f74"}', 'k8092f6145eff6967f0b6227427cc9002a77ca1312c04efaafa25c96e32d15837');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"d82051d1adca35224a505cdba2f44296"}', 'k12277f5682fd4bf69aa57cdd948b1e1d0c27a24ceaa5330c075d2a590530b9c3');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 2, 1893456000000000, 2, 'labelled', NULL, '{}', '{"value":"eb0db0fe69d07cd6c9223cd1f91c9959"}', 'ke94d128149ffa492804b3384c8dd85ab672b9bb6361fd819bd76d27e51a70ad7');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"2fa7e22bc1ca6838d201de4070415f0c"}', 'kf96ee8cc4f57fe43c7f7e63b67f68e868217aed5dfb7bd8a6d9c0c4a7360b4df');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 2, 1893456000000000, 2, 'labelled', NULL, '{}', '{"value":"f31b29f6d29efe1d6a26557c48547cfc"}', 'k78b7da64cfca3c768524b0bc71c84675c2671bc3895e7d77cefa9687e192e262');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"b5bf2d942a5e63764d62b824ddaf0d14"}', 'k6f8d48fc01657070a59e2df0b22b3a3ad51e08ebbd069f26849f80d08386e532');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 2, 1893456000000000, 2, 'labelled', NULL, '{}', '{"value":"ca39982a1b3f30770ae07f70dc80810e"}', 'k8c8f3ecd033d350c3344049dcebcded6ddd16e03f12316e4a78f3fafffd6cfe3');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 3, 1893456000000000, 3, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"3a40320cdb4062d82efe7be8f8043496","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~not-due:3-3a4032","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"f4af9ea461d96d03bf6d473c8f99071b","task":"d82051d1adca35224a505cdba2f44296"},"case":"t822b33ad87c148a0~not-due","cost":"0","exclusive":"a0e53cd92469349e6fd4edb6e3240c76","frozen":{"now":1893456000000000},"key":"c710dd2eb65dacec10cde053199b924d","not_before":1893715200000000,"policy":"1","result":"receipt","results":{"task":[1,"d82051d1adca35224a505cdba2f44296"]},"rule":"96953bf3f8f3a9110164bd97df4c681a","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"f4af9ea461d96d03bf6d473c8f99071b","arguments.task":"d82051d1adca35224a505cdba2f44296","exclusive":"a0e53cd92469349e6fd4edb6e3240c76","key":"c710dd2eb65dacec10cde053199b924d","shown":"3a40320cdb4062d82efe7be8f8043496"}', 'ka2465b4cc7d868b470de2608ec0374e19f64dd3b4ebcd9f391bf0137761bb726');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 4, 1893456000000000, 4, 'signalled', 'dock', '{"aside":true,"key":"6f219102fcea4af648d01dd539e1cc09","result":"goods","roles":["warehouse"],"version":1}', '{"value":"3726d39775f8775fc1b28322e65f74f6"}', 'k1c083a1400590d07a1466c99912f7fa29b756e64bfb47f9922556e583cd607a2');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 5, 1893456000000000, 3, 'approved', 'lea', '{"answer":"9d72005fa9e90623c08592e562fad78c","parts":[0],"request":"t822b33ad87c148a0~not-due:3-3a4032","roles":["legal"],"tool":"pay"}', '{}', 'kfb9aa5bbc7e87d1f08f4822fcdeb00c0218cc9e07cd3460313ab41fba40567df');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 6, 1893456000000000, 3, 'stage_opened', NULL, '{"request":"t822b33ad87c148a0~not-due:3-3a4032","stage":1}', '{}', 'kf0b0ab754a9746d826591bb046e46bfaf899d8389a8f0ceffee5b0b4f81f8966');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 7, 1893456000000000, 3, 'approved', 'bo', '{"answer":"9d72005fa9e90623c08592e562fad78c","parts":[1],"request":"t822b33ad87c148a0~not-due:3-3a4032","roles":["finance"],"tool":"pay"}', '{}', 'k1db18b3a2963293d18f1e913f9ade650ce0123d36796a07ba199ae90b592b419');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 8, 1893456000000000, 8, 'waiting', NULL, '{"awaited":[{"kind":"time","name":"pay","until":1893715200000000}],"decided":{"kind":"wait"},"until":1893715200000000}', '{"reason":"dbc90e564a748c820159c87c4ab77b88"}', 'k4126aaa3a1124de3392ad80e745b6b5fd6767425f1434da4cb5dd8411abf56ec');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 7, 1893456000000000, 3, 'approved', 'bo', '{"answer":"1cef9287546ad12c80f40f4d759c95cf","parts":[1],"request":"t822b33ad87c148a0~pending:3-ad088e","roles":["finance"],"tool":"pay"}', '{}', 'k86aad382046946c490e01609a37cccb90160a7582f1955b9269f93dbc2ce3bed');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 8, 1893456000000000, 8, 'key_held', NULL, '{"tool":"pay"}', '{"exclusive":"9e72f0db0603ffa9d5e0f1301af6b0f7"}', 'k86bd3053045af7a087358a98714f854f434aa16fb32d55656dbb4cea928899c1');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 10, 1893456000000000, 9, 'effect_pending', NULL, '{"claim":9,"confirmed_by":"bank","expires_at":1894060800000000,"tool":"pay"}', '{"key":"e7788b60ecd7d82c5553255b7d5f682f","reference":"7c988469ee1f6cb7b107a6200be7e376"}', 'k78892a34873e911930d36e4bf499459cef123b0ddd112774cbd52a0850821323');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 11, 1893456000000000, 11, 'waiting', NULL, '{"awaited":[{"kind":"confirmation","name":"pay","role":"bank","until":1894060800000000}],"decided":{"kind":"wait"},"until":1894060800000000}', '{"reason":"8a8f12b5f3e7cde3587585941a19dcba"}', 'k17e04c0bdfd9475dfce1285e134d6039b98d8e4761be7e240b7e71d4b36ecf48');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 7, 1893456000000000, 3, 'approved', 'bo', '{"answer":"3fd54a2340b2f5366b928729280bcbac","parts":[1],"request":"t822b33ad87c148a0~queued:3-d377d3","roles":["finance"],"tool":"pay"}', '{}', 'kfebea46a31a6d3e2df4c6846abdfdd3600329c7b14b356d551d3e9ca6fa2f669');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 8, 1893456000000000, 8, 'waiting', NULL, '{"awaited":[{"kind":"exclusive","name":"pay"}]}', '{"reason":"f075504a870e19634041fa69f1d6a33f"}', 'k4a1ceb193e27144f0b0aff6b9e23cc7112c0e0f7714cc2145affa940ebd35ad0');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"ab29695fbb7b","domain":"runs","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"ed59a78fc4205e9dc2036523a620fb46"}', 'k57a61041a1bb2ce926608d82fa50ab8c10023e6253621e73a91cc189196fec80');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run', 3, 1893456000000000, 3, 'children_started', NULL, '{"result":"invoices","tool":"split","up_to":2}', '{}', 'k887d83c94d2c28c6950336a0ad233bf78e87725032a147db5866e2e6d9e6aa17');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.refused', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","parent":{"case":"t822b33ad87c148a0~run","concurrency":10,"domains":["runs"],"position":1,"result":"invoices"},"policy":"1","tenant":"acme"}', '{"task":"be52717de4525a7f931d181e6fb0e6a6"}', 'k0586f2d1155dea65bb6501a19ea9a76839ae0ae55afa4e0810d85c9d01fe068c');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.refused', 2, 1893456000000000, 2, 'waiting', NULL, '{"awaited":[{"kind":"turn","name":"invoices"}]}', '{"reason":"3f4fe2a4b72518b1074a044a8a0e7eb3"}', 'k6fadd67f25c7ce3e62fad0352a075ba98beef75992bc4b2a17932e455c25177e');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.open', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","parent":{"case":"t822b33ad87c148a0~run","concurrency":10,"domains":["runs"],"position":2,"result":"invoices"},"policy":"1","tenant":"acme"}', '{"task":"3b4416e59ac47f48117ad819a7424512"}', 'k207ef6d7630d5a75c3bb8d4f30e709c661db9596ebc4c2f91ab95c95078d585e');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.open', 2, 1893456000000000, 2, 'waiting', NULL, '{"awaited":[{"kind":"turn","name":"invoices"}]}', '{"reason":"7530328396cc418f30bc583cb44a8400"}', 'kd837e0879cee7d05c791f130ed215fd8a5be2db5514d4ef83385f483d459c3e7');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run', 4, 1893456000000000, 4, 'waiting', NULL, '{"awaited":[{"kind":"children","name":"invoices"}],"decided":{"kind":"wait"}}', '{"reason":"624995c8651864a037f3089aef2c9bbe"}', 'kc260b17b17e85b65b41f403c6edfe8b3a3716b459623e7625a76c770e435436e');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.open', 3, 1893456000000000, 3, 'labelled', NULL, '{}', '{"value":"5cb0fe4df16c8b9a5d2a495dc49ff2c9"}', 'kea3b204436b8e014872a63dc82353958047d971320e7aca360f1ef8adafbdfb5');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 3, 1893456000000000, 3, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"ad088eb0da8076ed90f40a05429aa8c3","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~pending:3-ad088e","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"265c3986f3004c613e9b706438431987","task":"2fa7e22bc1ca6838d201de4070415f0c"},"case":"t822b33ad87c148a0~pending","cost":"0","exclusive":"9e72f0db0603ffa9d5e0f1301af6b0f7","frozen":{"now":1893456000000000},"key":"e7788b60ecd7d82c5553255b7d5f682f","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"2fa7e22bc1ca6838d201de4070415f0c"]},"rule":"21042f36b96a782b6a79811114c3e4a3","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"265c3986f3004c613e9b706438431987","arguments.task":"2fa7e22bc1ca6838d201de4070415f0c","exclusive":"9e72f0db0603ffa9d5e0f1301af6b0f7","key":"e7788b60ecd7d82c5553255b7d5f682f","shown":"ad088eb0da8076ed90f40a05429aa8c3"}', 'k3eb06b59260d21e3c58e09bc597412fd6152fdfff056952d775f2f38d08d25f0');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 4, 1893456000000000, 4, 'signalled', 'dock', '{"aside":true,"key":"69a2f83963bb2f08ef0b9bf78c0f7269","result":"goods","roles":["warehouse"],"version":1}', '{"value":"ca5d8922263978d538d0c93758409751"}', 'kb0b23acb611e000de1982d09ab759a5607378941e842d693d65fb09d7d44806b');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 5, 1893456000000000, 3, 'approved', 'lea', '{"answer":"1cef9287546ad12c80f40f4d759c95cf","parts":[0],"request":"t822b33ad87c148a0~pending:3-ad088e","roles":["legal"],"tool":"pay"}', '{}', 'k4b0f82ca974a511e4b4636027fdb5d832e886c701cc2354bce37c90a3f2145af');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 6, 1893456000000000, 3, 'stage_opened', NULL, '{"request":"t822b33ad87c148a0~pending:3-ad088e","stage":1}', '{}', 'k17d7da15c6303178e35701295fac4311e44e65c4993bb7629d7203d02b7806e3');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 9, 1893456000000000, 9, 'effect_claimed', NULL, '{"decided":{"kind":"call_tool","subject":"pay"},"nonce":"99dc66ce48e8","request":"t822b33ad87c148a0~pending:3-ad088e","reread":[],"terms":{"confirmed_by":"bank","settle":300000000},"tool":"pay","until":1893456060000000}', '{"arguments.case_id":"265c3986f3004c613e9b706438431987","arguments.task":"2fa7e22bc1ca6838d201de4070415f0c","key":"e7788b60ecd7d82c5553255b7d5f682f"}', 'kdbf973f9722af8f1f47773b9e27047cb1357b63679b2b81f7bb330079bddecc5');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"755e4783c5564013311bf5d55de2cf1b"}', 'kfb7c8d10f1d2f63051e5a6e1433aac496ef9b549297dfada7ba8601c2ddbac6a');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 2, 1893456000000000, 2, 'labelled', NULL, '{}', '{"value":"dd4b2dcea2776c7818d26d2ddd40bf72"}', 'k11667bce9f7584eb59c765eb2867fb67e11049426fb559d09374510c37cc7d05');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 3, 1893456000000000, 3, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"d377d38394ea007db17a7d07d1483904","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~queued:3-d377d3","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"b7e956364be119854e2b84d1c84f838e","task":"755e4783c5564013311bf5d55de2cf1b"},"case":"t822b33ad87c148a0~queued","cost":"0","exclusive":"3a0581df68286ee7e294d4e0176a71f1","frozen":{"now":1893456000000000},"key":"3a779f5a143520a42d667144674bf88c","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"755e4783c5564013311bf5d55de2cf1b"]},"rule":"0f8d836acbd2de8761ed869308104f1c","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"b7e956364be119854e2b84d1c84f838e","arguments.task":"755e4783c5564013311bf5d55de2cf1b","exclusive":"3a0581df68286ee7e294d4e0176a71f1","key":"3a779f5a143520a42d667144674bf88c","shown":"d377d38394ea007db17a7d07d1483904"}', 'k019de1c11ddb34ca546ca3d252059acfc8bee3cdcf42698bef308a15b22defbf');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 4, 1893456000000000, 4, 'signalled', 'dock', '{"aside":true,"key":"0782a700154c6afb1aa3216085b836ca","result":"goods","roles":["warehouse"],"version":1}', '{"value":"6b9500b5572b09b494bba70414e1f345"}', 'kb4418d15441cdc19e6374922ff8c171f6f45ffc711bfeca49b9ea8e535a2f562');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 5, 1893456000000000, 3, 'approved', 'lea', '{"answer":"3fd54a2340b2f5366b928729280bcbac","parts":[0],"request":"t822b33ad87c148a0~queued:3-d377d3","roles":["legal"],"tool":"pay"}', '{}', 'k43a82d9bba43d4d6c1ea35fb75d83ef78442364e6feb45a6b96b1a3629f11b5d');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 6, 1893456000000000, 3, 'stage_opened', NULL, '{"request":"t822b33ad87c148a0~queued:3-d377d3","stage":1}', '{}', 'k73d47410e04bd8d3c2be656b6a058776bd96960643747950a2bfd7900c964c67');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run', 2, 1893456000000000, 2, 'children_listed', NULL, '{"concurrency":10,"decided":{"kind":"call_tool","subject":"split"},"domain":"invoices","inputs":{"task":1},"result":"invoices","sources":["task"],"tool":"split","total":2}', '{"tasks":"228309a1287eef1a9ce146e864e63e44"}', 'kf22d60b7141ebdcacf2832534e3735186e240881f2958980bcb335a8ded5b021');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.refused', 3, 1893456000000000, 3, 'labelled', NULL, '{}', '{"value":"eb6f5d90512964cfb3c5167a17e78afe"}', 'k17acec29d02d432bf8a32ad77b8980ea25da389fad2624ef9d3d41352da79a3d');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.refused', 4, 1893456000000000, 4, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"f7144fb6a2ba36c5752fe663e3d936d7","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~run/~invoices.refused:4-f7144f","seq":4,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"5c514c1a0c2a617fd17645b9e0c66c5e","task":"be52717de4525a7f931d181e6fb0e6a6"},"case":"t822b33ad87c148a0~run/~invoices.refused","cost":"0","exclusive":"687f4fff8164dbc5444c952bb9c41f96","frozen":{"now":1893456000000000},"key":"740ec0f6fad69f75607e9e208beed324","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"be52717de4525a7f931d181e6fb0e6a6"]},"rule":"cb20c638bd6bd9fdf197c3b0ed202832","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"5c514c1a0c2a617fd17645b9e0c66c5e","arguments.task":"be52717de4525a7f931d181e6fb0e6a6","exclusive":"687f4fff8164dbc5444c952bb9c41f96","key":"740ec0f6fad69f75607e9e208beed324","shown":"f7144fb6a2ba36c5752fe663e3d936d7"}', 'k0bdeb67bd7179f208c47fcf0ce5cede91abbab8d78fc47212718636ce33571f7');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.open', 4, 1893456000000000, 4, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"a56d8cd38109265ec96f235dd9ce3d93","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~run/~invoices.open:4-a56d8c","seq":4,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"7bec8c3b2bee1bb7fada4dc90f796a41","task":"3b4416e59ac47f48117ad819a7424512"},"case":"t822b33ad87c148a0~run/~invoices.open","cost":"0","exclusive":"3edaab4712dc8f8981a83f2a69dee2a7","frozen":{"now":1893456000000000},"key":"2903783aa69d9e523c2849f24f64854e","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"3b4416e59ac47f48117ad819a7424512"]},"rule":"7fbfaf9fca11ce0f0e772a2be0d9393f","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"7bec8c3b2bee1bb7fada4dc90f796a41","arguments.task":"3b4416e59ac47f48117ad819a7424512","exclusive":"3edaab4712dc8f8981a83f2a69dee2a7","key":"2903783aa69d9e523c2849f24f64854e","shown":"a56d8cd38109265ec96f235dd9ce3d93"}', 'k48f06102fae201bec86d862d4e5e258cd67ad2ec975623eb2ce74a80e1ca0d16');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.refused', 5, 1893456000000000, 4, 'rejected', 'lea', '{"answer":"c6f81ffda63e4d9d3480dc431997ccf7","fate":"rejected","request":"t822b33ad87c148a0~run/~invoices.refused:4-f7144f","roles":["legal"]}', '{"reason":"c6d54bce313c2b91a8fecf85dd6c99c4"}', 'k5d672c57ab21dd3679a252bff03809249648006e34ad5bf362d566c5c87a8fbd');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.refused', 6, 1893456000000000, 6, 'case_rejected', NULL, '{"cause":"stuck","decided":{"detail":"stuck","kind":"fail"}}', '{"reason":"de9f461e5e31f697d225c808fca4ae20"}', 'k90270d57cc6c280066969054ceb5568758dd1a6bb6af04ad0ba88d78e4723131');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 7, 1893456000000000, 3, 'approved', 'bo', '{"answer":"a69c22841de20115814bbf8c967179bf","parts":[1],"request":"t822b33ad87c148a0~suspended:3-4dffe6","roles":["finance"],"tool":"pay"}', '{}', 'kd31b3e55c9f785490c4afd880028f08257c4d01d5b9d1d884f85ca5cccc5c8a2');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 8, 1893456000000000, 8, 'key_held', NULL, '{"tool":"pay"}', '{"exclusive":"fa5a469ded9f25590158af2c28ccc32f"}', 'kcb47af82531a9197870efa5c3aea8a9403ed96e00a5ad1e31d9d834d68b2931c');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 9, 1893456000000000, 9, 'waiting', NULL, '{"awaited":[{"kind":"suspension","name":"pay","role":"operator"}],"decided":{"kind":"wait"}}', '{"reason":"4d06b7d851d5e32f9c49d2e518f2960d"}', 'k62a4fb929b6f95cafc9a25f785ef34a3f91d602c93cc0c11f9e1f3d10c9d85b9');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 3, 1893456000000000, 3, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"4dffe6bcf37ba7a5d615bf44e73fab69","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~suspended:3-4dffe6","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"71890a414a24432e1b186521ab8a91be","task":"b5bf2d942a5e63764d62b824ddaf0d14"},"case":"t822b33ad87c148a0~suspended","cost":"0","exclusive":"fa5a469ded9f25590158af2c28ccc32f","frozen":{"now":1893456000000000},"key":"9bffc463f7fa151c51bb094b2ad4e808","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"b5bf2d942a5e63764d62b824ddaf0d14"]},"rule":"03c4b72f7cb8b20b151917cc7d039e6d","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"71890a414a24432e1b186521ab8a91be","arguments.task":"b5bf2d942a5e63764d62b824ddaf0d14","exclusive":"fa5a469ded9f25590158af2c28ccc32f","key":"9bffc463f7fa151c51bb094b2ad4e808","shown":"4dffe6bcf37ba7a5d615bf44e73fab69"}', 'k4ebedde3dccad2e87d4ba8a35f9f7e638424edcc88dcf6896016e0ce258cb53d');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 4, 1893456000000000, 4, 'signalled', 'dock', '{"aside":true,"key":"def85c5c84ee4aa51501499d5fcbbdd6","result":"goods","roles":["warehouse"],"version":1}', '{"value":"ecedb81f2f3ef388e27066c68749de5a"}', 'kb67884897a954f7b4c17096383afabba22abbc540d403bf53e4ab95d5ff94263');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 5, 1893456000000000, 3, 'approved', 'lea', '{"answer":"a69c22841de20115814bbf8c967179bf","parts":[0],"request":"t822b33ad87c148a0~suspended:3-4dffe6","roles":["legal"],"tool":"pay"}', '{}', 'k27ba9d999564d9cdcce29f00b2b76a2c51df229e1e2de2b5bd93b93de34f20dd');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 6, 1893456000000000, 3, 'stage_opened', NULL, '{"request":"t822b33ad87c148a0~suspended:3-4dffe6","stage":1}', '{}', 'k902cfa0b16b2fdda3ef165d4c1e0a110c56939b4d44366346e9be113e089a2e1');
INSERT INTO public.firmloop_holds VALUES ('exclusive:2bac0f74d44007ce6a55601cd7bbfc2c', 0, 't822b33ad87c148a0~pending');
INSERT INTO public.firmloop_inbox VALUES ('t822b33ad87c148a0~half-signed', 6, 't822b33ad87c148a0~role:finance', 1894060800000000, 'invoices', 'approval', 0, '
ann

lea
');
INSERT INTO public.firmloop_inbox VALUES ('t822b33ad87c148a0~run/~invoices.open', 4, 't822b33ad87c148a0~role:legal', 1894060800000000, 'invoices', 'approval', 0, '
ann
');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', '41a8188a1b948a2f8bc29bdf5ebc3b74', '\x2268616c662d7369676e656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', '128229d4dcdeb35ff69a9997c14a801b', '\x7b226c6162656c73223a7b226f72646572223a2268616c662d7369676e6564227d2c227469746c65223a22496e766f69636520666f722068616c662d7369676e6564227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', 'b8d76d9ba0846e0be7f8a1e6acfebfb6', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a2268616c662d7369676e6564227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', '4e465ff7d41a230f9504280a7b53990d', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', '9e3f50644ca7505a37c4b401df008b9f', '\x2274383232623333616438376331343861307e68616c662d7369676e656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', 'a98622a21f6c02483d1153fd1ef3406a', '\x223964373836613761666230386462353630323065656536306137643930363361363833363830633822');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', '598e32439506c82753bb99d11578e723', '\x74727565');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', '8dc069780d2ed27de0edc7262eebcd9c', '\x2254686520636f6e74726163742069732066696e652e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', 'ac607234278be4bf8d369a4af04b14cf', '\x7b226c6162656c73223a7b226f72646572223a226e6f2d676f6f6473227d2c227469746c65223a22496e766f69636520666f72206e6f2d676f6f6473227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', '6cd55c43c8de50fef4867d5dedfa205d', '\x226e6f2d676f6f647322');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', '2e4b6506373cef523fa183bf79cc0792', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', '12da962f1aa5fe23215a889369618d73', '\x226664363964393135363361336561323462633337663165353865386663643138613931633761343722');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', 'a642e63484d5ab02bc96e0047580818f', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a226e6f2d676f6f6473227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', '7f697007af8cac52a43eec2ac8da345a', '\x2274383232623333616438376331343861307e6e6f2d676f6f647322');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', '1f757a3f2f3a5ff64d133764e9aa0f74', '\x2270617920697320617070726f7665642c20616e6420776169747320666f7220746865207369676e616c20676f6f64732066726f6d2074686520726f6c65202777617265686f757365272e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', '3a40320cdb4062d82efe7be8f8043496', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', 'a0e53cd92469349e6fd4edb6e3240c76', '\x226e6f742d64756522');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', 'd82051d1adca35224a505cdba2f44296', '\x7b22647565223a22323033302d30312d3034222c226f72646572223a226e6f742d647565227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', 'c710dd2eb65dacec10cde053199b924d', '\x223930326130323861333534316466336136323566643161326633393266343533316333616164613722');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', 'eb0db0fe69d07cd6c9223cd1f91c9959', '\x7b226c6162656c73223a7b226f72646572223a226e6f742d647565227d2c227469746c65223a22496e766f69636520666f72206e6f742d647565227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', 'f4af9ea461d96d03bf6d473c8f99071b', '\x2274383232623333616438376331343861307e6e6f742d64756522');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', '3726d39775f8775fc1b28322e65f74f6', '\x74727565');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', 'dbc90e564a748c820159c87c4ab77b88', '\x2270617920697320617070726f7665642c20616e6420776169747320666f7220323033302d30312d30342030303a30303a3030205554432e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', 'ad088eb0da8076ed90f40a05429aa8c3', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', '2fa7e22bc1ca6838d201de4070415f0c', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a2270656e64696e67227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', 'f31b29f6d29efe1d6a26557c48547cfc', '\x7b226c6162656c73223a7b226f72646572223a2270656e64696e67227d2c227469746c65223a22496e766f69636520666f722070656e64696e67227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', '9e72f0db0603ffa9d5e0f1301af6b0f7', '\x2270656e64696e6722');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', '265c3986f3004c613e9b706438431987', '\x2274383232623333616438376331343861307e70656e64696e6722');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', 'e7788b60ecd7d82c5553255b7d5f682f', '\x223061303935643961653233356364653632643230326339393037646331333530346166396634373822');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', 'ca5d8922263978d538d0c93758409751', '\x74727565');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', '8a8f12b5f3e7cde3587585941a19dcba', '\x22706179207761732061636365707465642c20616e6420776169747320666f722074686520726f6c65202762616e6b2720746f20636f6e6669726d2069742e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', '7c988469ee1f6cb7b107a6200be7e376', '\x227472616e736665722d74383232623333616438376331343861307e70656e64696e6722');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', 'b7e956364be119854e2b84d1c84f838e', '\x2274383232623333616438376331343861307e71756575656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', '3a0581df68286ee7e294d4e0176a71f1', '\x2270656e64696e6722');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', '3a779f5a143520a42d667144674bf88c', '\x223061313438343766636330313564363539616139393136653364303266306631643230323639353522');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', 'd377d38394ea007db17a7d07d1483904', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', 'dd4b2dcea2776c7818d26d2ddd40bf72', '\x7b226c6162656c73223a7b226f72646572223a2270656e64696e67227d2c227469746c65223a22496e766f69636520666f722070656e64696e67227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', '755e4783c5564013311bf5d55de2cf1b', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a2270656e64696e67227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', '6b9500b5572b09b494bba70414e1f345', '\x74727565');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', 'f075504a870e19634041fa69f1d6a33f', '\x2270617920697320617070726f7665642c20616e6420776169747320666f7220616e6f746865722063617365207468617420686173207468652073616d65206578636c7573697665206b65792e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run', 'ed59a78fc4205e9dc2036523a620fb46', '\x5b2272656675736564222c226f70656e225d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run', '228309a1287eef1a9ce146e864e63e44', '\x5b5b2272656675736564222c7b22647565223a22323033302d30312d3031222c226f72646572223a2272656675736564227d5d2c5b226f70656e222c7b22647565223a22323033302d30312d3031222c226f72646572223a226f70656e227d5d5d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', 'be52717de4525a7f931d181e6fb0e6a6', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a2272656675736564227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', '3f4fe2a4b72518b1074a044a8a0e7eb3', '\x22497420776169747320697473207475726e3a2069747320706172656e742072756e73203130206f6620697473206368696c6472656e206174206f6e63652e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', '7530328396cc418f30bc583cb44a8400', '\x22497420776169747320697473207475726e3a2069747320706172656e742072756e73203130206f6620697473206368696c6472656e206174206f6e63652e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', '3b4416e59ac47f48117ad819a7424512', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a226f70656e227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run', '624995c8651864a037f3089aef2c9bbe', '\x22497420776169747320666f7220746865203220636173657320696e20696e766f6963657320746f20656e642e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', 'f7144fb6a2ba36c5752fe663e3d936d7', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', '687f4fff8164dbc5444c952bb9c41f96', '\x227265667573656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', '740ec0f6fad69f75607e9e208beed324', '\x223239373836643166663335363834383235656164633031643661376166386339306366646564636622');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', '5c514c1a0c2a617fd17645b9e0c66c5e', '\x2274383232623333616438376331343861307e72756e2f7e696e766f696365732e7265667573656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', 'eb6f5d90512964cfb3c5167a17e78afe', '\x7b226c6162656c73223a7b226f72646572223a2272656675736564227d2c227469746c65223a22496e766f69636520666f722072656675736564227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', 'a56d8cd38109265ec96f235dd9ce3d93', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', '2903783aa69d9e523c2849f24f64854e', '\x223134343166336631363735626534333630623937343463333364386262326631313137636361323622');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', '3edaab4712dc8f8981a83f2a69dee2a7', '\x226f70656e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', '7bec8c3b2bee1bb7fada4dc90f796a41', '\x2274383232623333616438376331343861307e72756e2f7e696e766f696365732e6f70656e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', '5cb0fe4df16c8b9a5d2a495dc49ff2c9', '\x7b226c6162656c73223a7b226f72646572223a226f70656e227d2c227469746c65223a22496e766f69636520666f72206f70656e227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', 'de9f461e5e31f697d225c808fca4ae20', '\x2254686520636173652063616e6e6f7420676f206f6e3a20706179207761732072656a65637465643a204e6f20636f6e74726163742e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', 'c6d54bce313c2b91a8fecf85dd6c99c4', '\x224e6f20636f6e74726163742e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', '4dffe6bcf37ba7a5d615bf44e73fab69', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', 'fa5a469ded9f25590158af2c28ccc32f', '\x2273757370656e64656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', 'ca39982a1b3f30770ae07f70dc80810e', '\x7b226c6162656c73223a7b226f72646572223a2273757370656e646564227d2c227469746c65223a22496e766f69636520666f722073757370656e646564227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', 'b5bf2d942a5e63764d62b824ddaf0d14', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a2273757370656e646564227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', '71890a414a24432e1b186521ab8a91be', '\x2274383232623333616438376331343861307e73757370656e64656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', '9bffc463f7fa151c51bb094b2ad4e808', '\x223435313563396130383463393634303932663866623032616631356537383666313164333239386222');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', 'ecedb81f2f3ef388e27066c68749de5a', '\x74727565');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', '4d06b7d851d5e32f9c49d2e518f2960d', '\x227061792069732073757370656e646564206279206f6c67613a205468652062616e6b206973206368616e67696e67206974732073797374656d732e22');
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~half-signed', 't822b33ad87c148a0~user:ann', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~half-signed', 't822b33ad87c148a0~role:finance', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~half-signed', 't822b33ad87c148a0~role:legal', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~half-signed', 't822b33ad87c148a0~role:operator', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~no-goods', 't822b33ad87c148a0~user:ann', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~no-goods', 't822b33ad87c148a0~role:finance', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~no-goods', 't822b33ad87c148a0~role:legal', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~no-goods', 't822b33ad87c148a0~role:operator', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~not-due', 't822b33ad87c148a0~user:ann', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~not-due', 't822b33ad87c148a0~role:finance', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~not-due', 't822b33ad87c148a0~role:legal', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~not-due', 't822b33ad87c148a0~role:operator', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~pending', 't822b33ad87c148a0~user:ann', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~pending', 't822b33ad87c148a0~role:finance', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~pending', 't822b33ad87c148a0~role:legal', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~pending', 't822b33ad87c148a0~role:operator', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~queued', 't822b33ad87c148a0~user:ann', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~queued', 't822b33ad87c148a0~role:finance', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~queued', 't822b33ad87c148a0~role:legal', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~queued', 't822b33ad87c148a0~role:operator', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run', 't822b33ad87c148a0~user:ann', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run', 't822b33ad87c148a0~role:operator', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run/~invoices.refused', 't822b33ad87c148a0~user:ann', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run/~invoices.refused', 't822b33ad87c148a0~role:operator', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run/~invoices.open', 't822b33ad87c148a0~user:ann', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run/~invoices.open', 't822b33ad87c148a0~role:operator', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run/~invoices.refused', 't822b33ad87c148a0~role:finance', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run/~invoices.refused', 't822b33ad87c148a0~role:legal', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run/~invoices.open', 't822b33ad87c148a0~role:finance', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run/~invoices.open', 't822b33ad87c148a0~role:legal', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~suspended', 't822b33ad87c148a0~user:ann', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~suspended', 't822b33ad87c148a0~role:finance', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~suspended', 't822b33ad87c148a0~role:legal', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~suspended', 't822b33ad87c148a0~role:operator', 1893456000000000);
INSERT INTO public.firmloop_references VALUES ('t822b33ad87c148a0~pending', '3f1d23633b47200419530de967ae386a', 'bank');
INSERT INTO public.firmloop_references VALUES ('t822b33ad87c148a0~pending', '77b67cd57fad38645c6076d9c9abe275', 'bank');
INSERT INTO public.firmloop_store VALUES ('cda0083f7d5075243ca0bb9ae57824fc', 2);
INSERT INTO public.firmloop_suspensions VALUES ('35c871f22656ad97', 'acme', 'invoices', '', 'operator', 'olga', 'The bank is changing its systems.', 1893456000000000, NULL, NULL);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~half-signed', '\x77696e766f696365', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~half-signed', '\x77666f72', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~half-signed', '\x6c6f726465720068616c662d7369676e6564', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~half-signed', '\x777369676e6564', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~half-signed', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~half-signed', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~half-signed', '\x7768616c66', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~no-goods', '\x77696e766f696365', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~no-goods', '\x77666f72', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~no-goods', '\x6c6f72646572006e6f2d676f6f6473', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~no-goods', '\x77676f6f6473', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~no-goods', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~no-goods', '\x776e6f', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~no-goods', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x77696e766f696365', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x77666f72', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x6c6f72646572006e6f742d647565', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x77647565', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x776e6f74', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x77696e766f696365', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x77666f72', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x6c6f726465720070656e64696e67', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x7770656e64696e67', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x416c6561', 9, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x41626f', 9, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x7770656e64696e67', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x77696e766f696365', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x77666f72', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x6c6f726465720070656e64696e67', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x77717565756564', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run', '\x7772756e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run', '\x6472756e730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x7772656675736564', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x7074383232623333616438376331343861307e72756e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x7772756e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x77696e766f69636573', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x776f70656e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x7074383232623333616438376331343861307e72756e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x7772756e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x77696e766f69636573', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x77666f72', 3, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x6c6f726465720072656675736564', 3, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x77696e766f696365', 3, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x6c6f72646572006f70656e', 3, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x77696e766f696365', 3, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x77666f72', 3, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~suspended', '\x77696e766f696365', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~suspended', '\x77666f72', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~suspended', '\x6c6f726465720073757370656e646564', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~suspended', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~suspended', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~suspended', '\x7773757370656e646564', 0, 1893456000000000);
INSERT INTO public.firmloop_waiters VALUES ('t822b33ad87c148a0~queued', 'exclusive:2bac0f74d44007ce6a55601cd7bbfc2c', 1, 1893456000000000);
INSERT INTO public.firmloop_waiters VALUES ('t822b33ad87c148a0~run', 'children:t822b33ad87c148a0~run/~invoices', 1, 1893456000000000);
ALTER TABLE ONLY public.firmloop_account_names
    ADD CONSTRAINT firmloop_account_names_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.firmloop_account_subjects
    ADD CONSTRAINT firmloop_account_subjects_account_kind_key UNIQUE (account, kind);
ALTER TABLE ONLY public.firmloop_account_subjects
    ADD CONSTRAINT firmloop_account_subjects_pkey PRIMARY KEY (subject);
ALTER TABLE ONLY public.firmloop_accounts
    ADD CONSTRAINT firmloop_accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.firmloop_cases
    ADD CONSTRAINT firmloop_cases_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.firmloop_children
    ADD CONSTRAINT firmloop_children_pkey PRIMARY KEY (case_id);
ALTER TABLE ONLY public.firmloop_code_versions
    ADD CONSTRAINT firmloop_code_versions_pkey PRIMARY KEY (domain, id);
ALTER TABLE ONLY public.firmloop_counters
    ADD CONSTRAINT firmloop_counters_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.firmloop_events
    ADD CONSTRAINT firmloop_events_pkey PRIMARY KEY (case_id, seq);
ALTER TABLE ONLY public.firmloop_holds
    ADD CONSTRAINT firmloop_holds_pkey PRIMARY KEY (queue, permit);
ALTER TABLE ONLY public.firmloop_inbox
    ADD CONSTRAINT firmloop_inbox_pkey PRIMARY KEY (case_id, seq, audience);
ALTER TABLE ONLY public.firmloop_last_roles
    ADD CONSTRAINT firmloop_last_roles_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.firmloop_outbox_pauses
    ADD CONSTRAINT firmloop_outbox_pauses_pkey PRIMARY KEY (subscriber);
ALTER TABLE ONLY public.firmloop_outbox
    ADD CONSTRAINT firmloop_outbox_pkey PRIMARY KEY (case_id, seq, subscriber);
ALTER TABLE ONLY public.firmloop_paused_threads
    ADD CONSTRAINT firmloop_paused_threads_pkey PRIMARY KEY (case_id, thread_id);
ALTER TABLE ONLY public.firmloop_payloads
    ADD CONSTRAINT firmloop_payloads_pkey PRIMARY KEY (case_id, ref);
ALTER TABLE ONLY public.firmloop_possible_names
    ADD CONSTRAINT firmloop_possible_names_pkey PRIMARY KEY (account, kind, name);
ALTER TABLE ONLY public.firmloop_probes
    ADD CONSTRAINT firmloop_probes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.firmloop_readers
    ADD CONSTRAINT firmloop_readers_pkey PRIMARY KEY (case_id, reader);
ALTER TABLE ONLY public.firmloop_references
    ADD CONSTRAINT firmloop_references_pkey PRIMARY KEY (case_id, digest, role);
ALTER TABLE ONLY public.firmloop_secrets
    ADD CONSTRAINT firmloop_secrets_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.firmloop_sessions
    ADD CONSTRAINT firmloop_sessions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.firmloop_speakers
    ADD CONSTRAINT firmloop_speakers_pkey PRIMARY KEY (thread, name);
ALTER TABLE ONLY public.firmloop_spellings
    ADD CONSTRAINT firmloop_spellings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.firmloop_subscriptions
    ADD CONSTRAINT firmloop_subscriptions_pkey PRIMARY KEY (kind, subscriber);
ALTER TABLE ONLY public.firmloop_suspensions
    ADD CONSTRAINT firmloop_suspensions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.firmloop_terms
    ADD CONSTRAINT firmloop_terms_pkey PRIMARY KEY (case_id, term, seq);
ALTER TABLE ONLY public.firmloop_threads
    ADD CONSTRAINT firmloop_threads_pkey PRIMARY KEY (case_id, owner);
ALTER TABLE ONLY public.firmloop_waiters
    ADD CONSTRAINT firmloop_waiters_pkey PRIMARY KEY (case_id);
ALTER TABLE ONLY public.firmloop_wakeups
    ADD CONSTRAINT firmloop_wakeups_pkey PRIMARY KEY (id);
CREATE INDEX firmloop_account_names_account ON public.firmloop_account_names USING btree (account);
CREATE INDEX firmloop_cases_code ON public.firmloop_cases USING btree (domain, code) WHERE (COALESCE(due_at, ('-1'::integer)::bigint) >= 0);
CREATE INDEX firmloop_cases_due ON public.firmloop_cases USING btree (domain, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX firmloop_cases_overdue ON public.firmloop_cases USING btree (overdue_at) WHERE (overdue_at IS NOT NULL);
CREATE INDEX firmloop_cases_started ON public.firmloop_cases USING btree (started_at, id);
CREATE INDEX firmloop_cases_status ON public.firmloop_cases USING btree (status, started_at, id);
CREATE INDEX firmloop_children_group ON public.firmloop_children USING btree (group_id, "position");
CREATE INDEX firmloop_children_unended ON public.firmloop_children USING btree (group_id, "position") WHERE (ended = 0);
CREATE INDEX firmloop_holds_case ON public.firmloop_holds USING btree (case_id);
CREATE INDEX firmloop_inbox_audience ON public.firmloop_inbox USING btree (audience, kind, urgency, case_id);
CREATE INDEX firmloop_outbox_due ON public.firmloop_outbox USING btree (subscriber, due_at);
CREATE INDEX firmloop_paused_threads_thread ON public.firmloop_paused_threads USING btree (thread_id);
CREATE INDEX firmloop_readers_since ON public.firmloop_readers USING btree (reader, since, case_id);
CREATE INDEX firmloop_references_digest ON public.firmloop_references USING btree (digest, role);
CREATE UNIQUE INDEX firmloop_suspensions_in_force ON public.firmloop_suspensions USING btree (tenant, domain, tool, operators) WHERE (lifted_at IS NULL);
CREATE INDEX firmloop_terms_since ON public.firmloop_terms USING btree (term, since, case_id, seq);
CREATE INDEX firmloop_waiters_queue ON public.firmloop_waiters USING btree (queue, since, case_id);
