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
CREATE TABLE public.firmloop_states (
    case_id text NOT NULL,
    state text NOT NULL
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
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~half-signed', 'invoices', 'waiting', 7, 1893456000000000, 1893456000000000, 1894000320000000, 1894060800000000, 0, 0, 'def6c973b72c57a3feb29230231b11de', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~no-goods', 'invoices', 'waiting', 7, 1893456000000000, 1893456000000000, 1896048000000000, 1896048000000000, 0, 0, 'eae2d78eb564f99478d6792d32433dc5', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~suspended', 'invoices', 'waiting', 9, 1893456000000000, 1893456000000000, 1893456600000000, NULL, 0, 0, '56d4422fd916a4f45664069d8a353d3b', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~not-due', 'invoices', 'waiting', 8, 1893456000000000, 1893456000000000, 1893715200000000, NULL, 0, 0, '4033418d9d8e392aff3190caf2ee45f5', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~pending', 'invoices', 'waiting', 11, 1893456000000000, 1893456000000000, 1894060800000000, 1894060800000000, 0, 0, '61abe04d9ea141799a5c7f66d8a77340', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~queued', 'invoices', 'waiting', 8, 1893456000000000, 1893456000000000, NULL, 1893456900000000, 0, 0, '083ebf82ffe1d4cef3d0bfb03121f0fc', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~run', 'runs', 'waiting', 4, 1893456000000000, 1893456000000000, NULL, NULL, 0, 0, '286f8e52d77d3695346709451c6bf0cb', 'ab29695fbb7b', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~run/~invoices.open', 'invoices', 'waiting', 4, 1893456000000000, 1893456000000000, 1894000320000000, 1894060800000000, 0, 0, '3ab73d065a958257b52c2a91c97c36e2', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_cases VALUES ('t822b33ad87c148a0~run/~invoices.refused', 'invoices', 'rejected', 6, 1893456000000000, 1893456000000000, NULL, NULL, 0, 0, 'a61d8229483e9cc5c956bdd2f7b3fe86', '361fd5f741b9', 0, 'acme');
INSERT INTO public.firmloop_children VALUES ('t822b33ad87c148a0~run/~invoices.open', 't822b33ad87c148a0~run/~invoices', 2, 0, 0);
INSERT INTO public.firmloop_children VALUES ('t822b33ad87c148a0~run/~invoices.refused', 't822b33ad87c148a0~run/~invoices', 1, 1, 0);
INSERT INTO public.firmloop_code_versions VALUES ('invoices', '361fd5f741b9', '1', 'operator', 1798896718441782, 0, NULL, '[]', '["pay"]');
INSERT INTO public.firmloop_code_versions VALUES ('runs', 'ab29695fbb7b', '1', 'operator', 1798896718441782, 0, NULL, '[]', '[]');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"d5c22bc6d474b67526a18e3c1b25a4b1"}', 'k9da37a7f2bbe19580384de4d428c28981fb34b3bf2fc918cab2f6eb02d6c7939');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 2, 1893456000000000, 2, 'labelled', NULL, '{}', '{"value":"bb97c2f3f2908c7f0e174e7727d82063"}', 'k0d88f90adfe02cc0dbf23c1e7f8d8defc25250d6148498daca9b02dcd42556c7');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 3, 1893456000000000, 3, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"9387c0824bab8614f2dfe4e408195d2e","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~half-signed:3-9387c0","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"c8b7f3c0a4b4f1aca4e2edce2de1ea0b","task":"d5c22bc6d474b67526a18e3c1b25a4b1"},"case":"t822b33ad87c148a0~half-signed","cost":"0","exclusive":"3de97c0aaeac22199a60038093992af1","frozen":{"now":1893456000000000},"key":"a48c99ae824e2fca6ff8be78fc92be48","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"d5c22bc6d474b67526a18e3c1b25a4b1"]},"rule":"850105b52155bab5ef72f9bc74fe59de","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"c8b7f3c0a4b4f1aca4e2edce2de1ea0b","arguments.task":"d5c22bc6d474b67526a18e3c1b25a4b1","exclusive":"3de97c0aaeac22199a60038093992af1","key":"a48c99ae824e2fca6ff8be78fc92be48","shown":"9387c0824bab8614f2dfe4e408195d2e"}', 'kb4f4af80de1d69d153e4399c6f5edbf117ba7a73ac73b36a21cb820f686fcee7');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 4, 1893456000000000, 4, 'signalled', 'dock', '{"aside":true,"key":"f3bdb3c792b1f0a7d2c10b487a93e767","result":"goods","roles":["warehouse"],"version":1}', '{"value":"9c5452320219dba29b08147b79eb3165"}', 'k6f25f223c7bcaf9e6b9de022680fb9ab9b8d57be05fe4299c4a968647bce8da8');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 5, 1893456000000000, 3, 'approved', 'lea', '{"answer":"c836cfc52eeba1e4b754e7b44a17b35d","parts":[0],"request":"t822b33ad87c148a0~half-signed:3-9387c0","roles":["legal"],"tool":"pay"}', '{}', 'kf3779d431dd55c70898b3057f661a6f6cbf8bfe7581560c319138d8e4d93804f');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 6, 1893456000000000, 3, 'stage_opened', NULL, '{"request":"t822b33ad87c148a0~half-signed:3-9387c0","stage":1}', '{}', 'k67eed1d8ce6858e430537e59dbfe369684bb9d94958db5d56a71c0bf24ac3dbe');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~half-signed', 7, 1893456000000000, 7, 'commented', 'lea', '{}', '{"text":"6d22123228f90eed47545363dd641bd3"}', 'k6ae5d28e477cb1fec182bc7e63d7eafa46c2c67d379401927b8fb722beca00af');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"7f7de4e5f56c53de32fa6007054919b6"}', 'k12e1610b28d005a6e0f133ae4bf63b4942bb9e07b4beedec595569035d8d7ca8');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 2, 1893456000000000, 2, 'labelled', NULL, '{}', '{"value":"e11f0bcfe457438fc0d83bdb03c51062"}', 'ka5eba8395ba4d5d72b11ef4f33d5399fe89c2715bd72545ee3ef8ff06bf088c4');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 3, 1893456000000000, 3, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"d53fb5f2594bec283eec0e1ab7bde35d","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~no-goods:3-d53fb5","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"bc43383ab1e08c6b85de79abcf80bfba","task":"7f7de4e5f56c53de32fa6007054919b6"},"case":"t822b33ad87c148a0~no-goods","cost":"0","exclusive":"313aa1bb39091bfa33afeebb07e31cc2","frozen":{"now":1893456000000000},"key":"65f9e06fd6b4c10eba10199d04def0fc","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"7f7de4e5f56c53de32fa6007054919b6"]},"rule":"2f531e5ed344690c2b2fc602092962ec","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"bc43383ab1e08c6b85de79abcf80bfba","arguments.task":"7f7de4e5f56c53de32fa6007054919b6","exclusive":"313aa1bb39091bfa33afeebb07e31cc2","key":"65f9e06fd6b4c10eba10199d04def0fc","shown":"d53fb5f2594bec283eec0e1ab7bde35d"}', 'k1fb45943d0c85428ed3e8b62222deafecab3d8bfb1992213a068cd88d3c6563f');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 4, 1893456000000000, 3, 'approved', 'lea', '{"answer":"d52b5cf02dd5e75f1e58beb2d7a358a2","parts":[0],"request":"t822b33ad87c148a0~no-goods:3-d53fb5","roles":["legal"],"tool":"pay"}', '{}', 'k96bedca920740a8945790f3bb8ac46fdc424242b908e970030162298bc3979fb');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 5, 1893456000000000, 3, 'stage_opened', NULL, '{"request":"t822b33ad87c148a0~no-goods:3-d53fb5","stage":1}', '{}', 'k3fb49d3ffb2552a0f65624a0ca7fcef9e22434f9e0b951cccc5d309b400dd160');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 6, 1893456000000000, 3, 'approved', 'bo', '{"answer":"d52b5cf02dd5e75f1e58beb2d7a358a2","parts":[1],"request":"t822b33ad87c148a0~no-goods:3-d53fb5","roles":["finance"],"tool":"pay"}', '{}', 'k3ea221ae52d7e555b81a36917e3e9839f633127952194736fa17ec4e61ff10c9');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~no-goods', 7, 1893456000000000, 7, 'waiting', NULL, '{"awaited":[{"kind":"signal","name":"goods","role":"warehouse","until":1896048000000000}],"decided":{"kind":"wait"},"until":1896048000000000}', '{"reason":"4bfee8216e142b9f363494fd916507e8"}', 'kd3458abec6857205d7da6c8de7a9b63462116e2ce670742fa1b41dee19519ee8');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"2026e54952816e58237de99a173d98e4"}', 'ke8d301b7b3035623ba6259a9b1446d42faba836714989010d576cd62e284fa32');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 2, 1893456000000000, 2, 'labelled', NULL, '{}', '{"value":"d6fc747509c0732d39a53d46d0fdc379"}', 'k17419a3520b99a859cc8d6ba1b138f25c7ee16925badb86f66e88a4e8a2ce16c');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"eae3714f0bff6f1ef89d5866da955d49"}', 'k692352dc7e36a56dced89434ea41be5b3745a4d27a2efa3f94eb171a2ab192ed');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 2, 1893456000000000, 2, 'labelled', NULL, '{}', '{"value":"f3648ddcfbbc5564a8df6265e44bdf36"}', 'k96160d84feab8c6e95dbcaf448bad290f0240b6fb0dc5926804c6397fa6e67c3');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 3, 1893456000000000, 3, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"3339ab30a310de26dd14585cd46230da","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~not-due:3-3339ab","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"b6d9b95347f6642489294e78b49e42f6","task":"2026e54952816e58237de99a173d98e4"},"case":"t822b33ad87c148a0~not-due","cost":"0","exclusive":"1bbb1a7403a966cf48ca8e205a095be0","frozen":{"now":1893456000000000},"key":"27920d7ef51a89f8450482137e20febc","not_before":1893715200000000,"policy":"1","result":"receipt","results":{"task":[1,"2026e54952816e58237de99a173d98e4"]},"rule":"ba34777cd8de8772ea8095ab185ca663","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"b6d9b95347f6642489294e78b49e42f6","arguments.task":"2026e54952816e58237de99a173d98e4","exclusive":"1bbb1a7403a966cf48ca8e205a095be0","key":"27920d7ef51a89f8450482137e20febc","shown":"3339ab30a310de26dd14585cd46230da"}', 'k03a5404207c3e9c1382aa29491b19bf1dff29fcf0bdcdd261b18c274dbff3c34');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 4, 1893456000000000, 4, 'signalled', 'dock', '{"aside":true,"key":"6c9a14d52ce57638669060628f78ce02","result":"goods","roles":["warehouse"],"version":1}', '{"value":"f604e9cee03d6a382e1245c347639c41"}', 'k149ff4f46b7051797d43fc65f5a48852486a6e6ef01387d5a2a59c6df11c006f');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 5, 1893456000000000, 3, 'approved', 'lea', '{"answer":"280e1add9696bef18a252ddc655d34ed","parts":[0],"request":"t822b33ad87c148a0~not-due:3-3339ab","roles":["legal"],"tool":"pay"}', '{}', 'k49f6a054b543d2c48327e97d28424d1ab473f60a6b531b670b8c5d113c8abdc3');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 6, 1893456000000000, 3, 'stage_opened', NULL, '{"request":"t822b33ad87c148a0~not-due:3-3339ab","stage":1}', '{}', 'kff813d6e03f3211f2becc289de00a32e1f3483ad7362578f333beecf9a8eea26');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 7, 1893456000000000, 3, 'approved', 'bo', '{"answer":"280e1add9696bef18a252ddc655d34ed","parts":[1],"request":"t822b33ad87c148a0~not-due:3-3339ab","roles":["finance"],"tool":"pay"}', '{}', 'k2dbd11db35dbd63fcdec293c8cbfd987988247948c8d4e20842f7dfa168342ea');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~not-due', 8, 1893456000000000, 8, 'waiting', NULL, '{"awaited":[{"kind":"time","name":"pay","until":1893715200000000}],"decided":{"kind":"wait"},"until":1893715200000000}', '{"reason":"983ce61b911e016f964bef885f28d59a"}', 'kfb3db3d97ba07f3da335b9f10589d060a6c9eb5e34bc6c954b6397151da94f78');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 7, 1893456000000000, 3, 'approved', 'bo', '{"answer":"253992190772059a6c903ff436d1a3da","parts":[1],"request":"t822b33ad87c148a0~pending:3-1febf6","roles":["finance"],"tool":"pay"}', '{}', 'kd062740a4fa4fdcc6ad203dd1104da43ea2e6a00099e51bb223dd4b2fc649147');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 8, 1893456000000000, 8, 'key_held', NULL, '{"tool":"pay"}', '{"exclusive":"e68a2f4ca3154623b8542461ac8e9266"}', 'ka21b0b1e97735e8f42d65f2ac7207f631b885029cdadf427306d59a3c569287c');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 10, 1893456000000000, 9, 'effect_pending', NULL, '{"claim":9,"confirmed_by":"bank","expires_at":1894060800000000,"tool":"pay"}', '{"key":"837567ac99438e1947e6a8257abab2a1","reference":"e088d9e9a5c5bdc238b97c3099f66747"}', 'kd3caacfd9541a5d7221ed2b74aaa11e7ac780907d082c8b324f27bc8640f5d0f');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 11, 1893456000000000, 11, 'waiting', NULL, '{"awaited":[{"kind":"confirmation","name":"pay","role":"bank","until":1894060800000000}],"decided":{"kind":"wait"},"until":1894060800000000}', '{"reason":"cf718e2b085377aa6e659126d2356759"}', 'k3aad4f81a66d5c8ecd4565ebeb2b150a75d5fe28df959a2e4b4a0e51e0f8265e');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 7, 1893456000000000, 3, 'approved', 'bo', '{"answer":"536056f81af7bd147566f255d894c1a4","parts":[1],"request":"t822b33ad87c148a0~queued:3-882894","roles":["finance"],"tool":"pay"}', '{}', 'k193c675f0867f0d6d74b88c24e6ce075f4038588ccbda80c7923b842f2e5395d');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 8, 1893456000000000, 8, 'waiting', NULL, '{"awaited":[{"kind":"exclusive","name":"pay"}]}', '{"reason":"36cb9583aa0ef105e75867804df40b72"}', 'kb3b4f58704eac36caaa65cb62f43ccb98b286c43516f455dd266325c96f6f538');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"ab29695fbb7b","domain":"runs","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"e8126f39d14575b5c7be6ba597f911a1"}', 'kbc993c3555c75a56fede167a1e0723266671dc0786bac0864f98660369020ea6');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run', 3, 1893456000000000, 3, 'children_started', NULL, '{"result":"invoices","tool":"split","up_to":2}', '{}', 'k128f1fdc14a2bc712fa716cac14565ea3b7a93e7256eb76f6c977cd7158009db');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.refused', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","parent":{"case":"t822b33ad87c148a0~run","concurrency":10,"domains":["runs"],"position":1,"result":"invoices"},"policy":"1","tenant":"acme"}', '{"task":"a9d3b1596792fa893442b7cae93e2aee"}', 'k5e21e3e698d10d12351b140120e4efaf9d6687155007d63db3f39a866587c59d');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.refused', 2, 1893456000000000, 2, 'waiting', NULL, '{"awaited":[{"kind":"turn","name":"invoices"}]}', '{"reason":"700a3af25b233c94d800c5687dd24f53"}', 'kf0eb71b4058ae3d443cc1388f88e63db3f89664a543a91b2198bc8543c58051f');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.open', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","parent":{"case":"t822b33ad87c148a0~run","concurrency":10,"domains":["runs"],"position":2,"result":"invoices"},"policy":"1","tenant":"acme"}', '{"task":"bec6c46019a797d89f53ed2b195c6c62"}', 'kdb4a7570ae51605a5347e5acaba38848c5eb2e45e238a40a6adfd80f7d91940c');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.open', 2, 1893456000000000, 2, 'waiting', NULL, '{"awaited":[{"kind":"turn","name":"invoices"}]}', '{"reason":"50286ff48f48d39dcd414859c1b90a50"}', 'k61159ff72e588093d9f9342aeaea8c5b0e681141325308e0ba06511daa8118b5');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run', 4, 1893456000000000, 4, 'waiting', NULL, '{"awaited":[{"kind":"children","name":"invoices"}],"decided":{"kind":"wait"}}', '{"reason":"91a8295a40d99963a57dda84b4201e02"}', 'k3eebfdb9953bdcf1422de93e6f22501971b7fd1a06fe6eaee66b3fad43f60f64');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.open', 3, 1893456000000000, 3, 'labelled', NULL, '{}', '{"value":"ab29648ae713c59c79cd0cc4ae43abc7"}', 'k66500e5a1d6e495ad5908fc5df46285d8c281f455552c989aa5749bda72123d9');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 3, 1893456000000000, 3, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"1febf6eed817a0b4a8aa59577347589e","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~pending:3-1febf6","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"33ad2756d2c0cea1f067ecaa3225b059","task":"eae3714f0bff6f1ef89d5866da955d49"},"case":"t822b33ad87c148a0~pending","cost":"0","exclusive":"e68a2f4ca3154623b8542461ac8e9266","frozen":{"now":1893456000000000},"key":"837567ac99438e1947e6a8257abab2a1","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"eae3714f0bff6f1ef89d5866da955d49"]},"rule":"a7426975d1fb48a07a402b0ea86108ba","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"33ad2756d2c0cea1f067ecaa3225b059","arguments.task":"eae3714f0bff6f1ef89d5866da955d49","exclusive":"e68a2f4ca3154623b8542461ac8e9266","key":"837567ac99438e1947e6a8257abab2a1","shown":"1febf6eed817a0b4a8aa59577347589e"}', 'kd8907e984ec4f4fe87c942967f1aee9bb6e9eca591f4cbc47984d48f884a3c3e');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 4, 1893456000000000, 4, 'signalled', 'dock', '{"aside":true,"key":"c958f0c6d5a158bde9025a5262437479","result":"goods","roles":["warehouse"],"version":1}', '{"value":"0250ad7da7061c0bbb1a721ba50885e1"}', 'k23bde1e5563eee2773301d4e369533c97aec1386ff52d9c65edacaee959b13a0');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 5, 1893456000000000, 3, 'approved', 'lea', '{"answer":"253992190772059a6c903ff436d1a3da","parts":[0],"request":"t822b33ad87c148a0~pending:3-1febf6","roles":["legal"],"tool":"pay"}', '{}', 'k88e9c8656cfd64f6abab1591fea0d6be6c212a0a15b7d5c2db19ca00d002db4d');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 6, 1893456000000000, 3, 'stage_opened', NULL, '{"request":"t822b33ad87c148a0~pending:3-1febf6","stage":1}', '{}', 'ke6e5301bb32f537bb70fdd3b25ea4d3b58a75a57f970661892b72578fb92e05e');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~pending', 9, 1893456000000000, 9, 'effect_claimed', NULL, '{"decided":{"kind":"call_tool","subject":"pay"},"nonce":"99ef0ede1f79","request":"t822b33ad87c148a0~pending:3-1febf6","reread":[],"terms":{"confirmed_by":"bank","settle":300000000},"tool":"pay","until":1893456060000000}', '{"arguments.case_id":"33ad2756d2c0cea1f067ecaa3225b059","arguments.task":"eae3714f0bff6f1ef89d5866da955d49","key":"837567ac99438e1947e6a8257abab2a1"}', 'kb869a3340d92b29a3601e239ec3465c609784e9e3f37dc30c2cc0405a7d3b811');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"58c7b863fe55ae18a88439ce9c312a7a"}', 'k79484fd1a67e763e5c7c2a06f3fc733a3d68718729e6ee45f84590f642579191');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 2, 1893456000000000, 2, 'labelled', NULL, '{}', '{"value":"24b3b5813f4d82f3cf9c8979333f1b4e"}', 'k8802f1684a687b03e797d4589ecec73a342e455267e26b100d0010d19291e842');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 3, 1893456000000000, 3, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"8828940f78958d93e1afe26b58e62624","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~queued:3-882894","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"df3657adc6f0f2ff17b7c6c02dff35ac","task":"58c7b863fe55ae18a88439ce9c312a7a"},"case":"t822b33ad87c148a0~queued","cost":"0","exclusive":"e83003821edb6f10124a0ca3547818e1","frozen":{"now":1893456000000000},"key":"88031f9f55bf7dff8a400e44ad57d5d3","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"58c7b863fe55ae18a88439ce9c312a7a"]},"rule":"c75a29cfd99cb5c39415e9efd156862a","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"df3657adc6f0f2ff17b7c6c02dff35ac","arguments.task":"58c7b863fe55ae18a88439ce9c312a7a","exclusive":"e83003821edb6f10124a0ca3547818e1","key":"88031f9f55bf7dff8a400e44ad57d5d3","shown":"8828940f78958d93e1afe26b58e62624"}', 'ka7bcd9c89fe8ca4ef11aa50f1b260117b4998505bdcaa3392efb73e6683f5540');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 4, 1893456000000000, 4, 'signalled', 'dock', '{"aside":true,"key":"06ddf54215a3abb880abaaa0d420858c","result":"goods","roles":["warehouse"],"version":1}', '{"value":"14f58fe2acb0dce85d224551565d796f"}', 'k5903cbdbb7f3f7a64ac9aef11b465e6e4f17dfca1ad2a37dc20ba6547e78f5b0');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 5, 1893456000000000, 3, 'approved', 'lea', '{"answer":"536056f81af7bd147566f255d894c1a4","parts":[0],"request":"t822b33ad87c148a0~queued:3-882894","roles":["legal"],"tool":"pay"}', '{}', 'k798c707a699a253a5bd596970392081cfffd0af7b4bedb51eee459f394a8cc4d');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~queued', 6, 1893456000000000, 3, 'stage_opened', NULL, '{"request":"t822b33ad87c148a0~queued:3-882894","stage":1}', '{}', 'kabc0d039a70e07b50b51a169924c9851b0eb289492c16b309f76c8426cf031ee');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run', 2, 1893456000000000, 2, 'children_listed', NULL, '{"concurrency":10,"decided":{"kind":"call_tool","subject":"split"},"domain":"invoices","inputs":{"task":1},"result":"invoices","sources":["task"],"tool":"split","total":2}', '{"tasks":"667a139e4bb78d411b166d45def6f23f"}', 'k2bee09638241b07076f98a1081e45e8fa3dd3d781fd89201ff7b8bfd334c5886');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.refused', 5, 1893456000000000, 4, 'rejected', 'lea', '{"answer":"6e861c806c96da1c44edcf75f4cecf3b","fate":"rejected","request":"t822b33ad87c148a0~run/~invoices.refused:4-5f6d40","roles":["legal"]}', '{"reason":"2b63793b4d0e24805beec9e2bb83921f"}', 'k534e630b77a3d1a358f8497b8209978c0a63cc813e734dd280d1529780a11286');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.refused', 6, 1893456000000000, 6, 'case_rejected', NULL, '{"cause":"stuck","decided":{"detail":"stuck","kind":"fail"}}', '{"reason":"96b92c3ad4d5272379e014fe6cc17110"}', 'k06c4afaaaf1a352dd413be2b9bb4687c5993e3a8e1fc171c343b214d27896d48');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 7, 1893456000000000, 3, 'approved', 'bo', '{"answer":"c976efeed353677bb691b61c5fe6416e","parts":[1],"request":"t822b33ad87c148a0~suspended:3-ded5cd","roles":["finance"],"tool":"pay"}', '{}', 'kc310c9dd3e6d167b84e9d43578aaaede47d18e9201b06c7ca140ee3a8123a474');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 8, 1893456000000000, 8, 'key_held', NULL, '{"tool":"pay"}', '{"exclusive":"822ede28a407654bffaac14e6fc06560"}', 'kd674573b5fa8d5a849773fe7cff31ba4c447aab0042b7210812b32da1849a8e6');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.open', 4, 1893456000000000, 4, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"dd8c68d637800bc55d2a09a49dcd2fbe","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~run/~invoices.open:4-dd8c68","seq":4,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"7e5ee4880f3a6d04a4b7cc63517bee2f","task":"bec6c46019a797d89f53ed2b195c6c62"},"case":"t822b33ad87c148a0~run/~invoices.open","cost":"0","exclusive":"8c3158654fef477cd9d7400a4c07664a","frozen":{"now":1893456000000000},"key":"b20cb5aba7e51d74129e4db0f61c9f32","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"bec6c46019a797d89f53ed2b195c6c62"]},"rule":"64ceffb051237e006c23f85e92ce998f","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"7e5ee4880f3a6d04a4b7cc63517bee2f","arguments.task":"bec6c46019a797d89f53ed2b195c6c62","exclusive":"8c3158654fef477cd9d7400a4c07664a","key":"b20cb5aba7e51d74129e4db0f61c9f32","shown":"dd8c68d637800bc55d2a09a49dcd2fbe"}', 'k1238709a42842a4e925150f0a3b1ce21017a73fc397bb8a9176c4e8f44b4c017');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.refused', 3, 1893456000000000, 3, 'labelled', NULL, '{}', '{"value":"7e61ebfbc289d00f55117644f211f5d1"}', 'kd900d9e157669db9382cb6c56029d0bc14b673ac64bbf1a623c1f1e56d3c3c82');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~run/~invoices.refused', 4, 1893456000000000, 4, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"5f6d400c5415d71d538db12863cbd173","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~run/~invoices.refused:4-5f6d40","seq":4,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"6947fe1025c7700177e562a818447687","task":"a9d3b1596792fa893442b7cae93e2aee"},"case":"t822b33ad87c148a0~run/~invoices.refused","cost":"0","exclusive":"72b1b17f93f3b0b20a690e3a103efd8f","frozen":{"now":1893456000000000},"key":"68521fb1e792187c4cb0cdb6f12456da","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"a9d3b1596792fa893442b7cae93e2aee"]},"rule":"86fc6800783f6fd22c013e37ce4cbfce","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"6947fe1025c7700177e562a818447687","arguments.task":"a9d3b1596792fa893442b7cae93e2aee","exclusive":"72b1b17f93f3b0b20a690e3a103efd8f","key":"68521fb1e792187c4cb0cdb6f12456da","shown":"5f6d400c5415d71d538db12863cbd173"}', 'k501c26de40b0f491bf5ea3f74fc1f6674d327d80359db0c675e6407d02c61ebf');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 1, 1893456000000000, 1, 'started', 'ann', '{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}', '{"task":"a87a3b6226949f92b6a5b0bc61f4c487"}', 'kac1e2c8d2c44eaaa7db9a0f9bc19f040c95107605e87c38b2548a71078915119');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 2, 1893456000000000, 2, 'labelled', NULL, '{}', '{"value":"c02712a490f9cd61029e916dc07a362a"}', 'kb3d1635ed5cdc831f6206f7e0f987d9710bb6e0ebba2cf290d2382990e856a2f');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 3, 1893456000000000, 3, 'requested', NULL, '{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"ded5cd74ca9b95d4dcae0735f1810d9f","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~suspended:3-ded5cd","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"3f9d06c9133772a98db159d78548b343","task":"a87a3b6226949f92b6a5b0bc61f4c487"},"case":"t822b33ad87c148a0~suspended","cost":"0","exclusive":"822ede28a407654bffaac14e6fc06560","frozen":{"now":1893456000000000},"key":"36aab5c4719634f125ab34acedf3052b","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"a87a3b6226949f92b6a5b0bc61f4c487"]},"rule":"4f053d85e371757a1f6abff0a19bab25","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}', '{"arguments.case_id":"3f9d06c9133772a98db159d78548b343","arguments.task":"a87a3b6226949f92b6a5b0bc61f4c487","exclusive":"822ede28a407654bffaac14e6fc06560","key":"36aab5c4719634f125ab34acedf3052b","shown":"ded5cd74ca9b95d4dcae0735f1810d9f"}', 'k2046c5ffec7d7e6c92a1aa0a4d0fa156754494049c4d4d94408203bb86abc626');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 4, 1893456000000000, 4, 'signalled', 'dock', '{"aside":true,"key":"2a2d002b4fceb6cf0c190aa8773b7e35","result":"goods","roles":["warehouse"],"version":1}', '{"value":"391d090270d0102cf54eeb877fb96337"}', 'k9fbbe1ba436833a1653cd3578170fc2d15164df4e2fc287b0f172288b4e5c496');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 5, 1893456000000000, 3, 'approved', 'lea', '{"answer":"c976efeed353677bb691b61c5fe6416e","parts":[0],"request":"t822b33ad87c148a0~suspended:3-ded5cd","roles":["legal"],"tool":"pay"}', '{}', 'k5d3950d6048f8374e5d194ad6dbebf00ac086e8f158fcb0bc470e04073b1a25d');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 6, 1893456000000000, 3, 'stage_opened', NULL, '{"request":"t822b33ad87c148a0~suspended:3-ded5cd","stage":1}', '{}', 'kadb7f26e5587db256c0f3fbc4bcf20b98ba752dfcb2031b160531c58720596f4');
INSERT INTO public.firmloop_events VALUES ('t822b33ad87c148a0~suspended', 9, 1893456000000000, 9, 'waiting', NULL, '{"awaited":[{"kind":"suspension","name":"pay","role":"operator"}],"decided":{"kind":"wait"}}', '{"reason":"26f42e7b1ad4933abf4732be25cb5508"}', 'k949dea9abb7aae9e8acf78bc6ae6f04fa990e02c2c95a1019feed4e5acc68ab9');
INSERT INTO public.firmloop_holds VALUES ('exclusive:2bac0f74d44007ce6a55601cd7bbfc2c', 0, 't822b33ad87c148a0~pending');
INSERT INTO public.firmloop_inbox VALUES ('t822b33ad87c148a0~half-signed', 6, 't822b33ad87c148a0~role:finance', 1894060800000000, 'invoices', 'approval', 0, '
ann

lea
');
INSERT INTO public.firmloop_inbox VALUES ('t822b33ad87c148a0~run/~invoices.open', 4, 't822b33ad87c148a0~role:legal', 1894060800000000, 'invoices', 'approval', 0, '
ann
');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', 'bb97c2f3f2908c7f0e174e7727d82063', '\x7b226c6162656c73223a7b226f72646572223a2268616c662d7369676e6564227d2c227469746c65223a22496e766f69636520666f722068616c662d7369676e6564227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', 'c8b7f3c0a4b4f1aca4e2edce2de1ea0b', '\x2274383232623333616438376331343861307e68616c662d7369676e656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', 'd5c22bc6d474b67526a18e3c1b25a4b1', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a2268616c662d7369676e6564227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', '3de97c0aaeac22199a60038093992af1', '\x2268616c662d7369676e656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', '9387c0824bab8614f2dfe4e408195d2e', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', 'a48c99ae824e2fca6ff8be78fc92be48', '\x223437316530306232376437353465323665343334376437663738363666633638336662646562663322');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', '9c5452320219dba29b08147b79eb3165', '\x74727565');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~half-signed', '6d22123228f90eed47545363dd641bd3', '\x2254686520636f6e74726163742069732066696e652e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', 'bc43383ab1e08c6b85de79abcf80bfba', '\x2274383232623333616438376331343861307e6e6f2d676f6f647322');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', 'e11f0bcfe457438fc0d83bdb03c51062', '\x7b226c6162656c73223a7b226f72646572223a226e6f2d676f6f6473227d2c227469746c65223a22496e766f69636520666f72206e6f2d676f6f6473227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', '65f9e06fd6b4c10eba10199d04def0fc', '\x226337353966633261363630376238663464343536643662626631373336306633363363313461643722');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', 'd53fb5f2594bec283eec0e1ab7bde35d', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', '7f7de4e5f56c53de32fa6007054919b6', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a226e6f2d676f6f6473227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', '313aa1bb39091bfa33afeebb07e31cc2', '\x226e6f2d676f6f647322');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~no-goods', '4bfee8216e142b9f363494fd916507e8', '\x2270617920697320617070726f7665642c20616e6420776169747320666f7220746865207369676e616c20676f6f64732066726f6d2074686520726f6c65202777617265686f757365272e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', '1bbb1a7403a966cf48ca8e205a095be0', '\x226e6f742d64756522');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', 'd6fc747509c0732d39a53d46d0fdc379', '\x7b226c6162656c73223a7b226f72646572223a226e6f742d647565227d2c227469746c65223a22496e766f69636520666f72206e6f742d647565227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', 'b6d9b95347f6642489294e78b49e42f6', '\x2274383232623333616438376331343861307e6e6f742d64756522');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', '3339ab30a310de26dd14585cd46230da', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', '2026e54952816e58237de99a173d98e4', '\x7b22647565223a22323033302d30312d3034222c226f72646572223a226e6f742d647565227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', '27920d7ef51a89f8450482137e20febc', '\x226262343334383739393630306366366462323030306166616264323963653962643161663238343122');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', 'f604e9cee03d6a382e1245c347639c41', '\x74727565');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~not-due', '983ce61b911e016f964bef885f28d59a', '\x2270617920697320617070726f7665642c20616e6420776169747320666f7220323033302d30312d30342030303a30303a3030205554432e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', '33ad2756d2c0cea1f067ecaa3225b059', '\x2274383232623333616438376331343861307e70656e64696e6722');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', 'f3648ddcfbbc5564a8df6265e44bdf36', '\x7b226c6162656c73223a7b226f72646572223a2270656e64696e67227d2c227469746c65223a22496e766f69636520666f722070656e64696e67227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', 'e68a2f4ca3154623b8542461ac8e9266', '\x2270656e64696e6722');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', '1febf6eed817a0b4a8aa59577347589e', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', '837567ac99438e1947e6a8257abab2a1', '\x223830316335626366353238623931366437383238633361306137316565626339383664366238376122');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', 'eae3714f0bff6f1ef89d5866da955d49', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a2270656e64696e67227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', '0250ad7da7061c0bbb1a721ba50885e1', '\x74727565');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', 'e088d9e9a5c5bdc238b97c3099f66747', '\x227472616e736665722d74383232623333616438376331343861307e70656e64696e6722');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~pending', 'cf718e2b085377aa6e659126d2356759', '\x22706179207761732061636365707465642c20616e6420776169747320666f722074686520726f6c65202762616e6b2720746f20636f6e6669726d2069742e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', '8828940f78958d93e1afe26b58e62624', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', 'df3657adc6f0f2ff17b7c6c02dff35ac', '\x2274383232623333616438376331343861307e71756575656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', 'e83003821edb6f10124a0ca3547818e1', '\x2270656e64696e6722');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', '24b3b5813f4d82f3cf9c8979333f1b4e', '\x7b226c6162656c73223a7b226f72646572223a2270656e64696e67227d2c227469746c65223a22496e766f69636520666f722070656e64696e67227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', '88031f9f55bf7dff8a400e44ad57d5d3', '\x226632663830663734326237366336356432323431633466346563336435653961653164336265653522');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', '58c7b863fe55ae18a88439ce9c312a7a', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a2270656e64696e67227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', '14f58fe2acb0dce85d224551565d796f', '\x74727565');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~queued', '36cb9583aa0ef105e75867804df40b72', '\x2270617920697320617070726f7665642c20616e6420776169747320666f7220616e6f746865722063617365207468617420686173207468652073616d65206578636c7573697665206b65792e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run', 'e8126f39d14575b5c7be6ba597f911a1', '\x5b2272656675736564222c226f70656e225d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run', '667a139e4bb78d411b166d45def6f23f', '\x5b5b2272656675736564222c7b22647565223a22323033302d30312d3031222c226f72646572223a2272656675736564227d5d2c5b226f70656e222c7b22647565223a22323033302d30312d3031222c226f72646572223a226f70656e227d5d5d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', 'a9d3b1596792fa893442b7cae93e2aee', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a2272656675736564227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', '700a3af25b233c94d800c5687dd24f53', '\x22497420776169747320697473207475726e3a2069747320706172656e742072756e73203130206f6620697473206368696c6472656e206174206f6e63652e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', 'bec6c46019a797d89f53ed2b195c6c62', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a226f70656e227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', '50286ff48f48d39dcd414859c1b90a50', '\x22497420776169747320697473207475726e3a2069747320706172656e742072756e73203130206f6620697473206368696c6472656e206174206f6e63652e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run', '91a8295a40d99963a57dda84b4201e02', '\x22497420776169747320666f7220746865203220636173657320696e20696e766f6963657320746f20656e642e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', 'dd8c68d637800bc55d2a09a49dcd2fbe', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', '7e5ee4880f3a6d04a4b7cc63517bee2f', '\x2274383232623333616438376331343861307e72756e2f7e696e766f696365732e6f70656e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', '8c3158654fef477cd9d7400a4c07664a', '\x226f70656e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', 'b20cb5aba7e51d74129e4db0f61c9f32', '\x223939306232336332306138323638396532303864313030616164323031386536333833323438613922');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.open', 'ab29648ae713c59c79cd0cc4ae43abc7', '\x7b226c6162656c73223a7b226f72646572223a226f70656e227d2c227469746c65223a22496e766f69636520666f72206f70656e227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', '5f6d400c5415d71d538db12863cbd173', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', '7e61ebfbc289d00f55117644f211f5d1', '\x7b226c6162656c73223a7b226f72646572223a2272656675736564227d2c227469746c65223a22496e766f69636520666f722072656675736564227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', '6947fe1025c7700177e562a818447687', '\x2274383232623333616438376331343861307e72756e2f7e696e766f696365732e7265667573656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', '72b1b17f93f3b0b20a690e3a103efd8f', '\x227265667573656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', '68521fb1e792187c4cb0cdb6f12456da', '\x226466666664333438643261653361356639616235313630323532333365366465343361393563353422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', '2b63793b4d0e24805beec9e2bb83921f', '\x224e6f20636f6e74726163742e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~run/~invoices.refused', '96b92c3ad4d5272379e014fe6cc17110', '\x2254686520636173652063616e6e6f7420676f206f6e3a20706179207761732072656a65637465643a204e6f20636f6e74726163742e22');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', 'a87a3b6226949f92b6a5b0bc61f4c487', '\x7b22647565223a22323033302d30312d3031222c226f72646572223a2273757370656e646564227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', 'ded5cd74ca9b95d4dcae0735f1810d9f', '\x7b2270726f6d7074223a2252756e207061793f222c22746172676574223a2272656365697074227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', 'c02712a490f9cd61029e916dc07a362a', '\x7b226c6162656c73223a7b226f72646572223a2273757370656e646564227d2c227469746c65223a22496e766f69636520666f722073757370656e646564227d');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', '822ede28a407654bffaac14e6fc06560', '\x2273757370656e64656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', '36aab5c4719634f125ab34acedf3052b', '\x223339323538636466353434343065313364396634343536616265616635303231653965396461633422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', '3f9d06c9133772a98db159d78548b343', '\x2274383232623333616438376331343861307e73757370656e64656422');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', '391d090270d0102cf54eeb877fb96337', '\x74727565');
INSERT INTO public.firmloop_payloads VALUES ('t822b33ad87c148a0~suspended', '26f42e7b1ad4933abf4732be25cb5508', '\x227061792069732073757370656e646564206279206f6c67613a205468652062616e6b206973206368616e67696e67206974732073797374656d732e22');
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
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run/~invoices.open', 't822b33ad87c148a0~role:finance', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run/~invoices.open', 't822b33ad87c148a0~role:legal', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run/~invoices.refused', 't822b33ad87c148a0~role:finance', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~run/~invoices.refused', 't822b33ad87c148a0~role:legal', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~suspended', 't822b33ad87c148a0~user:ann', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~suspended', 't822b33ad87c148a0~role:finance', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~suspended', 't822b33ad87c148a0~role:legal', 1893456000000000);
INSERT INTO public.firmloop_readers VALUES ('t822b33ad87c148a0~suspended', 't822b33ad87c148a0~role:operator', 1893456000000000);
INSERT INTO public.firmloop_references VALUES ('t822b33ad87c148a0~pending', 'c49e1a43a8dd93691ebc86b7453bc04f', 'bank');
INSERT INTO public.firmloop_references VALUES ('t822b33ad87c148a0~pending', '77b67cd57fad38645c6076d9c9abe275', 'bank');
INSERT INTO public.firmloop_states VALUES ('t822b33ad87c148a0~run/~invoices.open', '{"id":"t822b33ad87c148a0~run/~invoices.open","seq":4,"head":"k1238709a42842a4e925150f0a3b1ce21017a73fc397bb8a9176c4e8f44b4c017","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","labelled":[3,"ab29648ae713c59c79cd0cc4ae43abc7"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","request":{"id":"t822b33ad87c148a0~run/~invoices.open:4-dd8c68","seq":4,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["legal"],"excluded":["ann"]},"body":"dd8c68d637800bc55d2a09a49dcd2fbe","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~run/~invoices.open","tool":"pay","result":"receipt","arguments":{"task":"bec6c46019a797d89f53ed2b195c6c62","case_id":"7e5ee4880f3a6d04a4b7cc63517bee2f"},"results":{"task":[1,"bec6c46019a797d89f53ed2b195c6c62"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"64ceffb051237e006c23f85e92ce998f","cost":"0","key":"b20cb5aba7e51d74129e4db0f61c9f32","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"8c3158654fef477cd9d7400a4c07664a"},"quorum":2,"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}]},"parent":{"case":"t822b33ad87c148a0~run","result":"invoices","position":2,"concurrency":10,"domains":["runs"]}},"domain":{"results":{"task":{"number":1,"value":"bec6c46019a797d89f53ed2b195c6c62","source":"task"}}}}');
INSERT INTO public.firmloop_states VALUES ('t822b33ad87c148a0~half-signed', '{"id":"t822b33ad87c148a0~half-signed","seq":7,"head":"k6ae5d28e477cb1fec182bc7e63d7eafa46c2c67d379401927b8fb722beca00af","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","labelled":[2,"bb97c2f3f2908c7f0e174e7727d82063"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","request":{"id":"t822b33ad87c148a0~half-signed:3-9387c0","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"9387c0824bab8614f2dfe4e408195d2e","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~half-signed","tool":"pay","result":"receipt","arguments":{"task":"d5c22bc6d474b67526a18e3c1b25a4b1","case_id":"c8b7f3c0a4b4f1aca4e2edce2de1ea0b"},"results":{"task":[1,"d5c22bc6d474b67526a18e3c1b25a4b1"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"850105b52155bab5ef72f9bc74fe59de","cost":"0","key":"a48c99ae824e2fca6ff8be78fc92be48","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"3de97c0aaeac22199a60038093992af1"},"quorum":2,"approvers":["lea"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0]},"stage_since":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"d5c22bc6d474b67526a18e3c1b25a4b1","source":"task"},"goods":{"number":1,"value":"9c5452320219dba29b08147b79eb3165","source":"signal","writer":"dock"}},"news":1}}');
INSERT INTO public.firmloop_states VALUES ('t822b33ad87c148a0~pending', '{"id":"t822b33ad87c148a0~pending","seq":11,"head":"k3aad4f81a66d5c8ecd4565ebeb2b150a75d5fe28df959a2e4b4a0e51e0f8265e","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"cf718e2b085377aa6e659126d2356759","wake_at":1894060800000000,"awaited":[{"kind":"confirmation","name":"pay","role":"bank","until":1894060800000000}],"labelled":[2,"f3648ddcfbbc5564a8df6265e44bdf36"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~pending","tool":"pay","result":"receipt","arguments":{"task":"eae3714f0bff6f1ef89d5866da955d49","case_id":"33ad2756d2c0cea1f067ecaa3225b059"},"results":{"task":[1,"eae3714f0bff6f1ef89d5866da955d49"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"a7426975d1fb48a07a402b0ea86108ba","cost":"0","key":"837567ac99438e1947e6a8257abab2a1","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"e68a2f4ca3154623b8542461ac8e9266"},"request":{"id":"t822b33ad87c148a0~pending:3-1febf6","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"1febf6eed817a0b4a8aa59577347589e","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~pending","tool":"pay","result":"receipt","arguments":{"task":"eae3714f0bff6f1ef89d5866da955d49","case_id":"33ad2756d2c0cea1f067ecaa3225b059"},"results":{"task":[1,"eae3714f0bff6f1ef89d5866da955d49"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"a7426975d1fb48a07a402b0ea86108ba","cost":"0","key":"837567ac99438e1947e6a8257abab2a1","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"e68a2f4ca3154623b8542461ac8e9266"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000}},"exclusive":"e68a2f4ca3154623b8542461ac8e9266","claim":{"seq":9,"snapshot":{"case":"t822b33ad87c148a0~pending","tool":"pay","result":"receipt","arguments":{"task":"eae3714f0bff6f1ef89d5866da955d49","case_id":"33ad2756d2c0cea1f067ecaa3225b059"},"results":{"task":[1,"eae3714f0bff6f1ef89d5866da955d49"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"a7426975d1fb48a07a402b0ea86108ba","cost":"0","key":"837567ac99438e1947e6a8257abab2a1","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"e68a2f4ca3154623b8542461ac8e9266"},"at":1893456000000000,"sends":1,"terms":{"settle":300000000,"confirmed_by":"bank"},"pending_until":1894060800000000},"used":{"steps":"1","spend":"0"}},"domain":{"results":{"task":{"number":1,"value":"eae3714f0bff6f1ef89d5866da955d49","source":"task"},"goods":{"number":1,"value":"0250ad7da7061c0bbb1a721ba50885e1","source":"signal","writer":"dock"}},"news":1}}');
INSERT INTO public.firmloop_states VALUES ('t822b33ad87c148a0~no-goods', '{"id":"t822b33ad87c148a0~no-goods","seq":7,"head":"kd3458abec6857205d7da6c8de7a9b63462116e2ce670742fa1b41dee19519ee8","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"4bfee8216e142b9f363494fd916507e8","wake_at":1896048000000000,"awaited":[{"kind":"signal","name":"goods","role":"warehouse","until":1896048000000000}],"signal_deadlines":{"goods":1896048000000000},"labelled":[2,"e11f0bcfe457438fc0d83bdb03c51062"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~no-goods","tool":"pay","result":"receipt","arguments":{"task":"7f7de4e5f56c53de32fa6007054919b6","case_id":"bc43383ab1e08c6b85de79abcf80bfba"},"results":{"task":[1,"7f7de4e5f56c53de32fa6007054919b6"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"2f531e5ed344690c2b2fc602092962ec","cost":"0","key":"65f9e06fd6b4c10eba10199d04def0fc","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"313aa1bb39091bfa33afeebb07e31cc2"},"request":{"id":"t822b33ad87c148a0~no-goods:3-d53fb5","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"d53fb5f2594bec283eec0e1ab7bde35d","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~no-goods","tool":"pay","result":"receipt","arguments":{"task":"7f7de4e5f56c53de32fa6007054919b6","case_id":"bc43383ab1e08c6b85de79abcf80bfba"},"results":{"task":[1,"7f7de4e5f56c53de32fa6007054919b6"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"2f531e5ed344690c2b2fc602092962ec","cost":"0","key":"65f9e06fd6b4c10eba10199d04def0fc","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"313aa1bb39091bfa33afeebb07e31cc2"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"7f7de4e5f56c53de32fa6007054919b6","source":"task"}}}}');
INSERT INTO public.firmloop_states VALUES ('t822b33ad87c148a0~queued', '{"id":"t822b33ad87c148a0~queued","seq":8,"head":"kb3b4f58704eac36caaa65cb62f43ccb98b286c43516f455dd266325c96f6f538","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"36cb9583aa0ef105e75867804df40b72","awaited":[{"kind":"exclusive","name":"pay"}],"labelled":[2,"24b3b5813f4d82f3cf9c8979333f1b4e"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~queued","tool":"pay","result":"receipt","arguments":{"task":"58c7b863fe55ae18a88439ce9c312a7a","case_id":"df3657adc6f0f2ff17b7c6c02dff35ac"},"results":{"task":[1,"58c7b863fe55ae18a88439ce9c312a7a"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"c75a29cfd99cb5c39415e9efd156862a","cost":"0","key":"88031f9f55bf7dff8a400e44ad57d5d3","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"e83003821edb6f10124a0ca3547818e1"},"request":{"id":"t822b33ad87c148a0~queued:3-882894","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"8828940f78958d93e1afe26b58e62624","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~queued","tool":"pay","result":"receipt","arguments":{"task":"58c7b863fe55ae18a88439ce9c312a7a","case_id":"df3657adc6f0f2ff17b7c6c02dff35ac"},"results":{"task":[1,"58c7b863fe55ae18a88439ce9c312a7a"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"c75a29cfd99cb5c39415e9efd156862a","cost":"0","key":"88031f9f55bf7dff8a400e44ad57d5d3","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"e83003821edb6f10124a0ca3547818e1"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"58c7b863fe55ae18a88439ce9c312a7a","source":"task"},"goods":{"number":1,"value":"14f58fe2acb0dce85d224551565d796f","source":"signal","writer":"dock"}},"news":1}}');
INSERT INTO public.firmloop_states VALUES ('t822b33ad87c148a0~not-due', '{"id":"t822b33ad87c148a0~not-due","seq":8,"head":"kfb3db3d97ba07f3da335b9f10589d060a6c9eb5e34bc6c954b6397151da94f78","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"983ce61b911e016f964bef885f28d59a","wake_at":1893715200000000,"awaited":[{"kind":"time","name":"pay","until":1893715200000000}],"labelled":[2,"d6fc747509c0732d39a53d46d0fdc379"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~not-due","tool":"pay","result":"receipt","arguments":{"task":"2026e54952816e58237de99a173d98e4","case_id":"b6d9b95347f6642489294e78b49e42f6"},"results":{"task":[1,"2026e54952816e58237de99a173d98e4"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"ba34777cd8de8772ea8095ab185ca663","cost":"0","key":"27920d7ef51a89f8450482137e20febc","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893715200000000,"exclusive":"1bbb1a7403a966cf48ca8e205a095be0"},"request":{"id":"t822b33ad87c148a0~not-due:3-3339ab","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"3339ab30a310de26dd14585cd46230da","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~not-due","tool":"pay","result":"receipt","arguments":{"task":"2026e54952816e58237de99a173d98e4","case_id":"b6d9b95347f6642489294e78b49e42f6"},"results":{"task":[1,"2026e54952816e58237de99a173d98e4"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"ba34777cd8de8772ea8095ab185ca663","cost":"0","key":"27920d7ef51a89f8450482137e20febc","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893715200000000,"exclusive":"1bbb1a7403a966cf48ca8e205a095be0"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"2026e54952816e58237de99a173d98e4","source":"task"},"goods":{"number":1,"value":"f604e9cee03d6a382e1245c347639c41","source":"signal","writer":"dock"}},"news":1}}');
INSERT INTO public.firmloop_states VALUES ('t822b33ad87c148a0~run', '{"id":"t822b33ad87c148a0~run","seq":4,"head":"k3eebfdb9953bdcf1422de93e6f22501971b7fd1a06fe6eaee66b3fad43f60f64","workflow":{"domain":"runs","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"91a8295a40d99963a57dda84b4201e02","awaited":[{"kind":"children","name":"invoices"}],"readers":{"users":["ann"],"roles":["operator"]},"code":"ab29695fbb7b","children":{"invoices":{"tool":"split","domain":"invoices","total":2,"concurrency":10,"tasks":"667a139e4bb78d411b166d45def6f23f","inputs":{"task":1},"sources":["task"],"started":2}},"used":{"steps":"1"}},"domain":{"results":{"task":{"number":1,"value":"e8126f39d14575b5c7be6ba597f911a1","source":"task"}}}}');
INSERT INTO public.firmloop_states VALUES ('t822b33ad87c148a0~suspended', '{"id":"t822b33ad87c148a0~suspended","seq":9,"head":"k949dea9abb7aae9e8acf78bc6ae6f04fa990e02c2c95a1019feed4e5acc68ab9","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"26f42e7b1ad4933abf4732be25cb5508","awaited":[{"kind":"suspension","name":"pay","role":"operator"}],"labelled":[2,"c02712a490f9cd61029e916dc07a362a"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~suspended","tool":"pay","result":"receipt","arguments":{"task":"a87a3b6226949f92b6a5b0bc61f4c487","case_id":"3f9d06c9133772a98db159d78548b343"},"results":{"task":[1,"a87a3b6226949f92b6a5b0bc61f4c487"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"4f053d85e371757a1f6abff0a19bab25","cost":"0","key":"36aab5c4719634f125ab34acedf3052b","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"822ede28a407654bffaac14e6fc06560"},"request":{"id":"t822b33ad87c148a0~suspended:3-ded5cd","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"ded5cd74ca9b95d4dcae0735f1810d9f","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~suspended","tool":"pay","result":"receipt","arguments":{"task":"a87a3b6226949f92b6a5b0bc61f4c487","case_id":"3f9d06c9133772a98db159d78548b343"},"results":{"task":[1,"a87a3b6226949f92b6a5b0bc61f4c487"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"4f053d85e371757a1f6abff0a19bab25","cost":"0","key":"36aab5c4719634f125ab34acedf3052b","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"822ede28a407654bffaac14e6fc06560"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"a87a3b6226949f92b6a5b0bc61f4c487","source":"task"},"goods":{"number":1,"value":"391d090270d0102cf54eeb877fb96337","source":"signal","writer":"dock"}},"news":1}}');
INSERT INTO public.firmloop_states VALUES ('t822b33ad87c148a0~run/~invoices.refused', '{"id":"t822b33ad87c148a0~run/~invoices.refused","seq":6,"head":"k06c4afaaaf1a352dd413be2b9bb4687c5993e3a8e1fc171c343b214d27896d48","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"rejected","reason":"96b92c3ad4d5272379e014fe6cc17110","cause":"stuck","labelled":[3,"7e61ebfbc289d00f55117644f211f5d1"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","parent":{"case":"t822b33ad87c148a0~run","result":"invoices","position":1,"concurrency":10,"domains":["runs"]},"declined":{"pay":{"fate":"rejected","snapshot":{"case":"t822b33ad87c148a0~run/~invoices.refused","tool":"pay","result":"receipt","arguments":{"task":"a9d3b1596792fa893442b7cae93e2aee","case_id":"6947fe1025c7700177e562a818447687"},"results":{"task":[1,"a9d3b1596792fa893442b7cae93e2aee"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"86fc6800783f6fd22c013e37ce4cbfce","cost":"0","key":"68521fb1e792187c4cb0cdb6f12456da","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"72b1b17f93f3b0b20a690e3a103efd8f"},"reason":"2b63793b4d0e24805beec9e2bb83921f"}},"rejections":[{"fate":"rejected","snapshot":{"case":"t822b33ad87c148a0~run/~invoices.refused","tool":"pay","result":"receipt","arguments":{"task":"a9d3b1596792fa893442b7cae93e2aee","case_id":"6947fe1025c7700177e562a818447687"},"results":{"task":[1,"a9d3b1596792fa893442b7cae93e2aee"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"86fc6800783f6fd22c013e37ce4cbfce","cost":"0","key":"68521fb1e792187c4cb0cdb6f12456da","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"72b1b17f93f3b0b20a690e3a103efd8f"},"reason":"2b63793b4d0e24805beec9e2bb83921f"}]},"domain":{"results":{"task":{"number":1,"value":"a9d3b1596792fa893442b7cae93e2aee","source":"task"}}}}');
INSERT INTO public.firmloop_store VALUES ('20a2dcc10d5bd1e1e7f871c1f96cbd01', 3);
INSERT INTO public.firmloop_suspensions VALUES ('b0cb6a9a6f9f95cc', 'acme', 'invoices', '', 'operator', 'olga', 'The bank is changing its systems.', 1893456000000000, NULL, NULL);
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
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~no-goods', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~no-goods', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~no-goods', '\x77676f6f6473', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~no-goods', '\x776e6f', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x77666f72', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x77696e766f696365', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x6c6f72646572006e6f742d647565', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x77647565', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~not-due', '\x776e6f74', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x77696e766f696365', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x77666f72', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x6c6f726465720070656e64696e67', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x7770656e64696e67', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x416c6561', 9, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~pending', '\x41626f', 9, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x77696e766f696365', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x77666f72', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x6c6f726465720070656e64696e67', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x7770656e64696e67', 2, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x77717565756564', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~queued', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run', '\x7772756e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run', '\x6472756e730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x7772656675736564', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x7772756e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x7074383232623333616438376331343861307e72756e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x77696e766f69636573', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x7772756e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x77616e6e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x7074383232623333616438376331343861307e72756e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x64696e766f696365730074383232623333616438376331343861307e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x776f70656e', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x77696e766f69636573', 0, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x77696e766f696365', 3, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x6c6f72646572006f70656e', 3, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.open', '\x77666f72', 3, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x6c6f726465720072656675736564', 3, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x77696e766f696365', 3, 1893456000000000);
INSERT INTO public.firmloop_terms VALUES ('t822b33ad87c148a0~run/~invoices.refused', '\x77666f72', 3, 1893456000000000);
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
ALTER TABLE ONLY public.firmloop_states
    ADD CONSTRAINT firmloop_states_pkey PRIMARY KEY (case_id);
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
