BEGIN TRANSACTION;
CREATE TABLE firmloop_account_names (
    name TEXT PRIMARY KEY,
    account TEXT NOT NULL
);
CREATE TABLE firmloop_account_subjects (
    subject TEXT PRIMARY KEY,
    account TEXT NOT NULL,
    kind TEXT NOT NULL,
    UNIQUE (account, kind)
);
CREATE TABLE firmloop_accounts (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    display_name TEXT,
    signed_out_at BIGINT
);
CREATE TABLE firmloop_cases (
    id TEXT PRIMARY KEY,
    domain TEXT NOT NULL,
    status TEXT NOT NULL,
    seq BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    due_at BIGINT,
    overdue_at BIGINT,
    leased_until BIGINT NOT NULL DEFAULT 0,
    pickups INTEGER NOT NULL DEFAULT 0,
    salt TEXT NOT NULL,
    code TEXT NOT NULL DEFAULT '', running_until BIGINT NOT NULL DEFAULT 0, tenant TEXT NOT NULL DEFAULT '');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~half-signed','invoices','waiting',7,1893456000000000,1893456000000000,1894000320000000,1894060800000000,0,0,'37915dfe4aa991ef9b518abdb82b8966','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~no-goods','invoices','waiting',7,1893456000000000,1893456000000000,1896048000000000,1896048000000000,0,0,'2531c1709349b8f81566d89a471aca96','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~not-due','invoices','waiting',8,1893456000000000,1893456000000000,1893715200000000,NULL,0,0,'834ec1dd81e9cfda9c12a09dab9acf92','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~pending','invoices','waiting',11,1893456000000000,1893456000000000,1894060800000000,1894060800000000,0,0,'91a4d1424fb6483208be1220c9812c83','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~queued','invoices','waiting',8,1893456000000000,1893456000000000,NULL,1893456900000000,0,0,'739b0d9238fbe3da3d1033aa30ac7f44','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~run','runs','waiting',4,1893456000000000,1893456000000000,NULL,NULL,0,0,'8ce9b0b80232b7dba45d8f164a14fc87','ab29695fbb7b',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~run/~invoices.refused','invoices','rejected',6,1893456000000000,1893456000000000,NULL,NULL,0,0,'08894d29af46c35025fda2519e01a196','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~run/~invoices.open','invoices','waiting',4,1893456000000000,1893456000000000,1894000320000000,1894060800000000,0,0,'bc868759949dc9392e760fe662a8c080','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~suspended','invoices','waiting',9,1893456000000000,1893456000000000,1893456600000000,NULL,0,0,'a6a76b46e9d97abb170ac30063962bd0','361fd5f741b9',0,'acme');
CREATE TABLE firmloop_children (
    case_id TEXT PRIMARY KEY,
    group_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    ended INTEGER NOT NULL,
    sealed INTEGER NOT NULL
);
INSERT INTO "firmloop_children" VALUES('t822b33ad87c148a0~run/~invoices.refused','t822b33ad87c148a0~run/~invoices',1,1,0);
INSERT INTO "firmloop_children" VALUES('t822b33ad87c148a0~run/~invoices.open','t822b33ad87c148a0~run/~invoices',2,0,0);
CREATE TABLE firmloop_code_versions (
    domain TEXT NOT NULL,
    id TEXT NOT NULL,
    version TEXT NOT NULL,
    operators TEXT NOT NULL,
    registered_at BIGINT NOT NULL,
    rollbacks BIGINT NOT NULL,
    rolled_back_by TEXT, readers TEXT NOT NULL DEFAULT '[]', effects TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (domain, id)
);
INSERT INTO "firmloop_code_versions" VALUES('invoices','361fd5f741b9','1','operator',1798896716643551,0,NULL,'[]','["pay"]');
INSERT INTO "firmloop_code_versions" VALUES('runs','ab29695fbb7b','1','operator',1798896716643551,0,NULL,'[]','[]');
CREATE TABLE firmloop_counters (
    name TEXT PRIMARY KEY,
    drawn BIGINT NOT NULL
);
CREATE TABLE firmloop_events (
    case_id TEXT NOT NULL,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    decision BIGINT NOT NULL,
    kind TEXT NOT NULL,
    actor TEXT,
    data TEXT NOT NULL,
    content TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (case_id, seq)
);
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"8f246a44e9e4cd26032bd570b7f2052b"}','d8cefef0203ebb91f7ef9fc81428d1bcdd165d69df82988e475e42aba92d0205');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',2,1893456000000000,2,'labelled',NULL,'{}','{"value":"96f82b9680b9f8b7a1c5a60cc6d4a4db"}','fad2ccf22f426c0d75afb85edff633824837e7c593a2e8c6624a7c59ab247e40');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',3,1893456000000000,3,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"cd3cc27c95b0f6eed15c6173d3992b03","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~half-signed:3-cd3cc2","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"8d035a8f79a66c2d3988811df4d8c6f8","task":"8f246a44e9e4cd26032bd570b7f2052b"},"case":"t822b33ad87c148a0~half-signed","cost":"0","exclusive":"55ea314b8c9aed3ebe35e3bc938618c5","frozen":{"now":1893456000000000},"key":"dac04a5bc0ef48e420e25e4a591f017b","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"8f246a44e9e4cd26032bd570b7f2052b"]},"rule":"7c5fc72dfa7ccd966344e57dd9684957","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"8d035a8f79a66c2d3988811df4d8c6f8","arguments.task":"8f246a44e9e4cd26032bd570b7f2052b","exclusive":"55ea314b8c9aed3ebe35e3bc938618c5","key":"dac04a5bc0ef48e420e25e4a591f017b","shown":"cd3cc27c95b0f6eed15c6173d3992b03"}','dea36fb998716f14753b00b9ca49d3e4be1d088f9fcc553432ff78dee57064c7');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',4,1893456000000000,4,'signalled','dock','{"aside":true,"key":"571259101a254d1195aba0429fd880d5","result":"goods","roles":["warehouse"],"version":1}','{"value":"adefad80192bff390e447942ee061619"}','1a5b8584b87a12fc32a245357fb61255f0638d9a15a28255b17b2dbefea94d70');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',5,1893456000000000,3,'approved','lea','{"answer":"b6184b5cb7623a1c40ba68d492676d0d","parts":[0],"request":"t822b33ad87c148a0~half-signed:3-cd3cc2","roles":["legal"],"tool":"pay"}','{}','8342e7029086a62fbcb6fb72f845814e744983af1aa290b76962b600821a7e6a');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',6,1893456000000000,3,'stage_opened',NULL,'{"request":"t822b33ad87c148a0~half-signed:3-cd3cc2","stage":1}','{}','99ae64aa165bbbf3a33dffad1f847c9eec2dbb9b98d67580fce2656a822fe47a');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',7,1893456000000000,7,'commented','lea','{}','{"text":"24f696d47eb22191a276d9533648e6d5"}','37f91da56348e89c64214d33321821a0cf4057902f41fad6392bc23ad3796132');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"c0171ba1aeab336a6952baac3a7dc70e"}','08853a1c4e3b958b551c053b04f359b0597a6abceec8564de279178859ee6625');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',2,1893456000000000,2,'labelled',NULL,'{}','{"value":"19a258761d7c73ff466526b8c72095ca"}','f72539601be898d21809d1dda1e8cacb4d430e01cd4eff9acd23745ee688e525');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',3,1893456000000000,3,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"6782ca6d95ab60781a83953c0d873b01","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~no-goods:3-6782ca","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"ac9beeff5b0da2998dfc3314d4cfd845","task":"c0171ba1aeab336a6952baac3a7dc70e"},"case":"t822b33ad87c148a0~no-goods","cost":"0","exclusive":"1f82bb4f779db75e82f3a722d904082d","frozen":{"now":1893456000000000},"key":"fd6b5146e1c1d79bdf86533f7c204282","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"c0171ba1aeab336a6952baac3a7dc70e"]},"rule":"15ebd690c6a483043afaab46e108fe75","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"ac9beeff5b0da2998dfc3314d4cfd845","arguments.task":"c0171ba1aeab336a6952baac3a7dc70e","exclusive":"1f82bb4f779db75e82f3a722d904082d","key":"fd6b5146e1c1d79bdf86533f7c204282","shown":"6782ca6d95ab60781a83953c0d873b01"}','106543d970c69e8da77b1aa9b154e265bf9a337ade7dc735a077c3d9d0e98f81');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',4,1893456000000000,3,'approved','lea','{"answer":"9af03b86071a22e80694c37970f540c6","parts":[0],"request":"t822b33ad87c148a0~no-goods:3-6782ca","roles":["legal"],"tool":"pay"}','{}','3621cb752f506b446b5853f0931c7b383d8bf683951e4b1cc91cb5a8785e2bf4');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',5,1893456000000000,3,'stage_opened',NULL,'{"request":"t822b33ad87c148a0~no-goods:3-6782ca","stage":1}','{}','d4894d79667c30396dca482ed0d9b4a602b4fd4f18e47aad83959670c98f0689');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',6,1893456000000000,3,'approved','bo','{"answer":"9af03b86071a22e80694c37970f540c6","parts":[1],"request":"t822b33ad87c148a0~no-goods:3-6782ca","roles":["finance"],"tool":"pay"}','{}','495b8cf369942cb8b94288e51ad1240cfae3f729730fc14870a796c95a2efbde');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',7,1893456000000000,7,'waiting',NULL,'{"awaited":[{"kind":"signal","name":"goods","role":"warehouse","until":1896048000000000}],"decided":{"kind":"wait"},"until":1896048000000000}','{"reason":"cab4ac65a5b7d1518d50ca76c9407f6c"}','87ff0f123a333fc8dd20d09ae827455bf2a48d846bfa8ad7a266f17690862017');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"7f7b25d771f7dd0f3bea4f5f01ba4c5c"}','09b18ae986e2130962c5678637f4970d4689dac7aa5e559abf00adad2e538576');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',2,1893456000000000,2,'labelled',NULL,'{}','{"value":"b546536dbf3f89b4bd47fb3efce1998e"}','063b48aa0c0bc352831c6e881123406261d9ce0a298650b02b551b747d8bf714');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',3,1893456000000000,3,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"6e216beaf4ebfbdd6ff6eea9707baf6f","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~not-due:3-6e216b","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"79acf9a9e497a8c5e4410739e8a9aa39","task":"7f7b25d771f7dd0f3bea4f5f01ba4c5c"},"case":"t822b33ad87c148a0~not-due","cost":"0","exclusive":"6ff02aa2c5ec2dd1b9245b28d63ddd29","frozen":{"now":1893456000000000},"key":"882e6315d32110b454c144d67100492d","not_before":1893715200000000,"policy":"1","result":"receipt","results":{"task":[1,"7f7b25d771f7dd0f3bea4f5f01ba4c5c"]},"rule":"9e56e12a5ccdbc17c356d7e8b72f5e80","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"79acf9a9e497a8c5e4410739e8a9aa39","arguments.task":"7f7b25d771f7dd0f3bea4f5f01ba4c5c","exclusive":"6ff02aa2c5ec2dd1b9245b28d63ddd29","key":"882e6315d32110b454c144d67100492d","shown":"6e216beaf4ebfbdd6ff6eea9707baf6f"}','2e5bb7b87355322f8d12cad85fdaf9ecdec84ec1cb90878b374df92c2462b8ef');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',4,1893456000000000,4,'signalled','dock','{"aside":true,"key":"664bccefc10658da5784a0055213056c","result":"goods","roles":["warehouse"],"version":1}','{"value":"49a7767d219cd6d476025430ddb235f8"}','8f50411919eb22b39197c9e7ebafafd1c8171739424e49217e9e9526ef3ca56d');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',5,1893456000000000,3,'approved','lea','{"answer":"b2499b9ce5bb06f8847a95b501edc002","parts":[0],"request":"t822b33ad87c148a0~not-due:3-6e216b","roles":["legal"],"tool":"pay"}','{}','89f77894f225527ce442039d959878c0999e3ff98e21603bc8a2583b0efb397b');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',6,1893456000000000,3,'stage_opened',NULL,'{"request":"t822b33ad87c148a0~not-due:3-6e216b","stage":1}','{}','5c901a8fea9b57ddab3bcff754d6d9f1a93fd11f81af45b5743f31e5cd945423');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',7,1893456000000000,3,'approved','bo','{"answer":"b2499b9ce5bb06f8847a95b501edc002","parts":[1],"request":"t822b33ad87c148a0~not-due:3-6e216b","roles":["finance"],"tool":"pay"}','{}','316690a26eeeffd66c2b1d7b3fb83f6b891c9ace3a9eeb1e1f67da8b87310613');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',8,1893456000000000,8,'waiting',NULL,'{"awaited":[{"kind":"time","name":"pay","until":1893715200000000}],"decided":{"kind":"wait"},"until":1893715200000000}','{"reason":"0ec7bfd31d08a6e2c62b35ef3b62e554"}','9d5c306b5cbb36e2a3f5e69eef217d12be4cb38eb5a147c96d6807b28dfaa88d');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"c3606bf5ac4c97bed6c0cc6c4367161c"}','69ee2390da78e0b9a0a0148f01ce74b5ca2e467cb2056ac662676a831c7f287c');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',2,1893456000000000,2,'labelled',NULL,'{}','{"value":"1985b961aa34c927682bf69e925953dd"}','e7d5267576934f5dea51a00170cf7b847a65dbfc7265fbfbd5ea4ded8310ea83');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',3,1893456000000000,3,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"cb240b1378bdf50a3d1ea1b2111fbc77","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~pending:3-cb240b","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"8f3b834fda4abc79aeae6c87dc2b5ac4","task":"c3606bf5ac4c97bed6c0cc6c4367161c"},"case":"t822b33ad87c148a0~pending","cost":"0","exclusive":"d6d6ed098674c0b74c0a47ec5ec1c15f","frozen":{"now":1893456000000000},"key":"fdd5e5344f1be006fa980966b8ffee7c","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"c3606bf5ac4c97bed6c0cc6c4367161c"]},"rule":"16f5b31478cd3bd805fd14204ed55bd9","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"8f3b834fda4abc79aeae6c87dc2b5ac4","arguments.task":"c3606bf5ac4c97bed6c0cc6c4367161c","exclusive":"d6d6ed098674c0b74c0a47ec5ec1c15f","key":"fdd5e5344f1be006fa980966b8ffee7c","shown":"cb240b1378bdf50a3d1ea1b2111fbc77"}','b645a341c10c3c82602e8f91b94b0a7345903ebf0adf6277cbb2ae10c3c46917');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',4,1893456000000000,4,'signalled','dock','{"aside":true,"key":"df86a553a038c9bb69c57fd5e6f3c891","result":"goods","roles":["warehouse"],"version":1}','{"value":"0069f4505fd95139f4d5f58874deda6d"}','c69640543dbb11ee4c15d9890529a42d0430ee3ac9b4aa031de48885f173d71f');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',5,1893456000000000,3,'approved','lea','{"answer":"f9140d084af4c2930f07d088fa9c02ed","parts":[0],"request":"t822b33ad87c148a0~pending:3-cb240b","roles":["legal"],"tool":"pay"}','{}','b4a1664ba0ee3088893e84635d47789481f118d30ad4f7ce1f4dc44a6bbaf5a4');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',6,1893456000000000,3,'stage_opened',NULL,'{"request":"t822b33ad87c148a0~pending:3-cb240b","stage":1}','{}','fc4183102ce9eacd8d61f9e6691c724d7ccab67e554612dd8b2fedcafecefb42');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',7,1893456000000000,3,'approved','bo','{"answer":"f9140d084af4c2930f07d088fa9c02ed","parts":[1],"request":"t822b33ad87c148a0~pending:3-cb240b","roles":["finance"],"tool":"pay"}','{}','9d6b89fa623c2d4c1b938d27db12f18424ecc556cf33c57891105d30cf57ab6d');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',8,1893456000000000,8,'key_held',NULL,'{"tool":"pay"}','{"exclusive":"d6d6ed098674c0b74c0a47ec5ec1c15f"}','d9cf21182422dd26e66dc1b69140d72b074df8b93b922d4f12c380d1bce30359');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',9,1893456000000000,9,'effect_claimed',NULL,'{"decided":{"kind":"call_tool","subject":"pay"},"nonce":"c6cffef86fff","request":"t822b33ad87c148a0~pending:3-cb240b","reread":[],"terms":{"confirmed_by":"bank","settle":300000000},"tool":"pay","until":1893456060000000}','{"arguments.case_id":"8f3b834fda4abc79aeae6c87dc2b5ac4","arguments.task":"c3606bf5ac4c97bed6c0cc6c4367161c","key":"fdd5e5344f1be006fa980966b8ffee7c"}','8d572a1151207d8e1b54f367de331ea01f34c04feada368b760c8f3a769ee793');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',10,1893456000000000,9,'effect_pending',NULL,'{"claim":9,"confirmed_by":"bank","expires_at":1894060800000000,"tool":"pay"}','{"key":"fdd5e5344f1be006fa980966b8ffee7c","reference":"b2ee5dd3abb08f80f61683f87c289900"}','83c84d78bf1a4fb7e90773a54739db6c6317ab2fa1e8c171230eb1962e873d41');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',11,1893456000000000,11,'waiting',NULL,'{"awaited":[{"kind":"confirmation","name":"pay","role":"bank","until":1894060800000000}],"decided":{"kind":"wait"},"until":1894060800000000}','{"reason":"83c1fd4ace82efc7b6db07892843dcca"}','d5f944aa8e522cdee01a1bca568cdb4e7caf5f0ac0b7ea24451db232f14cb77b');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"385c86e350d1cbd4d2cad7bfa937d0f0"}','d3b3aa7131a6441620024d3660e8078ba3a0f9d70e0f4f4f4ebd06e344def47c');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',2,1893456000000000,2,'labelled',NULL,'{}','{"value":"e2b3b0d8b6a1639c9e2fe0784350f6ca"}','f4af5a9fe799b4f54508a56b615fb27f781b906653713f19723315f0cbedd003');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',3,1893456000000000,3,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"8d39e98d6e0e975ca8dc5861bb0e8706","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~queued:3-8d39e9","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"6fd3d6b8465423542cd7537b765700f9","task":"385c86e350d1cbd4d2cad7bfa937d0f0"},"case":"t822b33ad87c148a0~queued","cost":"0","exclusive":"236917c72e144b59d99b59b486438641","frozen":{"now":1893456000000000},"key":"7f95b66c36065a00044591e8b39168f9","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"385c86e350d1cbd4d2cad7bfa937d0f0"]},"rule":"c1e81ad96139fa879870606c5fe41c51","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"6fd3d6b8465423542cd7537b765700f9","arguments.task":"385c86e350d1cbd4d2cad7bfa937d0f0","exclusive":"236917c72e144b59d99b59b486438641","key":"7f95b66c36065a00044591e8b39168f9","shown":"8d39e98d6e0e975ca8dc5861bb0e8706"}','4133d5b83548bf7157922e6be4392e3ab39ae1a5cfca1b4d4f7aa4342af87cb6');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',4,1893456000000000,4,'signalled','dock','{"aside":true,"key":"dd2d902ed6d75fc0304754d983f87a45","result":"goods","roles":["warehouse"],"version":1}','{"value":"c8ca5774f004611eca63f9b5072f9811"}','b92b99751ddf5cd2a6b419d47b2f7b8254241288ade58a62dd2f872390f8593b');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',5,1893456000000000,3,'approved','lea','{"answer":"0971b3b6830a5f2d13f15de5dec8d378","parts":[0],"request":"t822b33ad87c148a0~queued:3-8d39e9","roles":["legal"],"tool":"pay"}','{}','7a701597a1d9cb158d9f7a88bb9f1cba2fb89a805ec9b0d69d5bbb3d9c490949');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',6,1893456000000000,3,'stage_opened',NULL,'{"request":"t822b33ad87c148a0~queued:3-8d39e9","stage":1}','{}','99e9b5720d2b2e2b89719a34e8f2fc2967d7fdcb8f9eab9345b1de0b64d361f6');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',7,1893456000000000,3,'approved','bo','{"answer":"0971b3b6830a5f2d13f15de5dec8d378","parts":[1],"request":"t822b33ad87c148a0~queued:3-8d39e9","roles":["finance"],"tool":"pay"}','{}','b88e9633e7ce63ae2b4128a1f77be3397e490402e6d12c77fbdbded2fdcce0f6');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',8,1893456000000000,8,'waiting',NULL,'{"awaited":[{"kind":"exclusive","name":"pay"}]}','{"reason":"c984618859984730f612217b9cbd969b"}','cbd957788ecc69dfa918e71bc358dc63191e9766e1579cc9629fb112abfa04da');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run',1,1893456000000000,1,'started','ann','{"code":"ab29695fbb7b","domain":"runs","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"c6799423dbe0149d3306159f9a78f051"}','6f660ef47627278ff21831394178bd3ed51001e301d1129ec80e311608a6e4e3');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run',2,1893456000000000,2,'children_listed',NULL,'{"concurrency":10,"decided":{"kind":"call_tool","subject":"split"},"domain":"invoices","inputs":{"task":1},"result":"invoices","sources":["task"],"tool":"split","total":2}','{"tasks":"4e3589555a9faea1ed0c9a843085015b"}','490a7f38620fff948504196841e525124e0e825592007cba3c53484ede466c6b');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run',3,1893456000000000,3,'children_started',NULL,'{"result":"invoices","tool":"split","up_to":2}','{}','b38f3f08738287fcff4f0965db0e8c68d5e80988de7a59054832de6abca02c3e');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.refused',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","parent":{"case":"t822b33ad87c148a0~run","concurrency":10,"domains":["runs"],"position":1,"result":"invoices"},"policy":"1","tenant":"acme"}','{"task":"6f9a211b46f9037d95398c766a389f01"}','cf64841689113c07a87d9e095457131433decf41f2bf97b30fefa4bba586d93a');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.refused',2,1893456000000000,2,'waiting',NULL,'{"awaited":[{"kind":"turn","name":"invoices"}]}','{"reason":"04fc793b81d21ff02ae077660f075e39"}','6ed30d594da152f5c2eecf63356223e927ec51e108d830e3035addff1e2e9df8');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.open',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","parent":{"case":"t822b33ad87c148a0~run","concurrency":10,"domains":["runs"],"position":2,"result":"invoices"},"policy":"1","tenant":"acme"}','{"task":"85ffe5e5f3adf35764747e0b008f38e4"}','7845de9526cc6bce46c82e809df0a53013c8d57fa7473c27bd50371a20d1dd62');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.open',2,1893456000000000,2,'waiting',NULL,'{"awaited":[{"kind":"turn","name":"invoices"}]}','{"reason":"f48edef837af7c1ba2fdd7d19a31e5d7"}','4b01fdafbef3775835edd46841440592512f90a753050a8aa936fdeed0ed7a34');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run',4,1893456000000000,4,'waiting',NULL,'{"awaited":[{"kind":"children","name":"invoices"}],"decided":{"kind":"wait"}}','{"reason":"10fc0a4b822eace0c28a2214142e35d2"}','512433e1ebbae37c82f95edaae0451562d2be266ee539614e58962bafdb2efc5');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.open',3,1893456000000000,3,'labelled',NULL,'{}','{"value":"26b5ac31556cbecbb14dc8dbfa540f86"}','54c30c40d6125915ac615f7260f97a68efb8619aa98a744e1be91b8dd8126e5d');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.open',4,1893456000000000,4,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"5dd9cf64a546a51b1e226a4d82a3cff1","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~run/~invoices.open:4-5dd9cf","seq":4,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"db39d383d74480aca938af5257ab2dbe","task":"85ffe5e5f3adf35764747e0b008f38e4"},"case":"t822b33ad87c148a0~run/~invoices.open","cost":"0","exclusive":"d240df7bd7723e7af7b96fd5e3def1e6","frozen":{"now":1893456000000000},"key":"0198343ca14f0c9ab1448e0abbf4d8cf","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"85ffe5e5f3adf35764747e0b008f38e4"]},"rule":"5b252851812f24df7afa1b1597b82cad","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"db39d383d74480aca938af5257ab2dbe","arguments.task":"85ffe5e5f3adf35764747e0b008f38e4","exclusive":"d240df7bd7723e7af7b96fd5e3def1e6","key":"0198343ca14f0c9ab1448e0abbf4d8cf","shown":"5dd9cf64a546a51b1e226a4d82a3cff1"}','f08b979a4734c19cfab40d2ad18eb102bc222f9000edcbd14d91c76fccd54e72');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.refused',3,1893456000000000,3,'labelled',NULL,'{}','{"value":"59fa5d0814193af321786aaea86ce2b2"}','4e582b8cf0d946ce8aec0804b17f22bc651ab819d830f7a39d6817859cb9612c');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.refused',4,1893456000000000,4,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"81c958153fd9c3bcc6c72ddab61eed3d","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~run/~invoices.refused:4-81c958","seq":4,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"5fa677046614822fdb25b70ecc057c7b","task":"6f9a211b46f9037d95398c766a389f01"},"case":"t822b33ad87c148a0~run/~invoices.refused","cost":"0","exclusive":"f9bb52edff5eb69761e6351bfea4b235","frozen":{"now":1893456000000000},"key":"806e78d70b65799ac73c0af39e37d4b6","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"6f9a211b46f9037d95398c766a389f01"]},"rule":"8355eb06b270a4ed5268665dd7e67e3e","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"5fa677046614822fdb25b70ecc057c7b","arguments.task":"6f9a211b46f9037d95398c766a389f01","exclusive":"f9bb52edff5eb69761e6351bfea4b235","key":"806e78d70b65799ac73c0af39e37d4b6","shown":"81c958153fd9c3bcc6c72ddab61eed3d"}','91da592d648d9bc5f7191c0810b12447c6b3c961d0d6c96dd462f7d280112a91');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.refused',5,1893456000000000,4,'rejected','lea','{"answer":"db31837ccbe7367b840d69b24ccd2ecc","fate":"rejected","request":"t822b33ad87c148a0~run/~invoices.refused:4-81c958","roles":["legal"]}','{"reason":"2fc98665a638b9af64b18197b8ce0fb9"}','ad7e6cf52946912f966eb31b2845d2b9d0c0cc8f41470dd9a4bf63732b130b47');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.refused',6,1893456000000000,6,'case_rejected',NULL,'{"cause":"stuck","decided":{"detail":"stuck","kind":"fail"}}','{"reason":"475c428770118e0434f26910e71d00e9"}','7922d3d04edcd7533c3fc02e383b24a87eec9c8fbea882b981183d33a8436c48');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"bdfde94ae12defde07766e07698491f9"}','be6f30269562506597836d20e15fcacf060bff8f3c6ec96222c6f248a09bfef3');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',2,1893456000000000,2,'labelled',NULL,'{}','{"value":"55618dd41dfe5cfb9517fbc299d0e179"}','3cafe056fff2efd6a60a89b41f535c13a67adc8523f06fbf815a60cf588d3f98');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',3,1893456000000000,3,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"086cd83923d2d75dbd1782ba1b6420b4","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~suspended:3-086cd8","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"8698752c6eac7a8cd87619c1be92cfc6","task":"bdfde94ae12defde07766e07698491f9"},"case":"t822b33ad87c148a0~suspended","cost":"0","exclusive":"e901d0d9346371767a23f33e4a09376c","frozen":{"now":1893456000000000},"key":"4935b5f9288eb0f2a20457e963d51aba","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"bdfde94ae12defde07766e07698491f9"]},"rule":"93a8a02e63fa46f3e27494d666ce6767","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"8698752c6eac7a8cd87619c1be92cfc6","arguments.task":"bdfde94ae12defde07766e07698491f9","exclusive":"e901d0d9346371767a23f33e4a09376c","key":"4935b5f9288eb0f2a20457e963d51aba","shown":"086cd83923d2d75dbd1782ba1b6420b4"}','c6b87583f975f9f81bf5c66bdc5c37849be0b49f40e87ec8f3c321bc3446be72');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',4,1893456000000000,4,'signalled','dock','{"aside":true,"key":"6715e5ec28b04c63008b0d6e7ba27b6d","result":"goods","roles":["warehouse"],"version":1}','{"value":"4164878a5ad2bcf94324a5870b40e244"}','f28462e87fd2b04806a1593ae5c3d11dd5366264b19f503c23fafcc41e945c5c');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',5,1893456000000000,3,'approved','lea','{"answer":"f67e6e9e1f0a3a724476b19a2978fce6","parts":[0],"request":"t822b33ad87c148a0~suspended:3-086cd8","roles":["legal"],"tool":"pay"}','{}','9f96a8ead17e40ec70deb0303fce149bb99994e0c643a2902d4cd83580762563');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',6,1893456000000000,3,'stage_opened',NULL,'{"request":"t822b33ad87c148a0~suspended:3-086cd8","stage":1}','{}','61dde482123200a6405abcae6162f1bf84cb17b32fdb71bb290d710f627416a5');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',7,1893456000000000,3,'approved','bo','{"answer":"f67e6e9e1f0a3a724476b19a2978fce6","parts":[1],"request":"t822b33ad87c148a0~suspended:3-086cd8","roles":["finance"],"tool":"pay"}','{}','24e78136de2b6c8fd67754435c13407a47634135b78ea38b6cf32cb99bd15c7f');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',8,1893456000000000,8,'key_held',NULL,'{"tool":"pay"}','{"exclusive":"e901d0d9346371767a23f33e4a09376c"}','4cc4a6365edf5d7250891271facacd6d35cbf85cad745dd48d347d731873355f');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',9,1893456000000000,9,'waiting',NULL,'{"awaited":[{"kind":"suspension","name":"pay","role":"operator"}],"decided":{"kind":"wait"}}','{"reason":"d564c0383151ef18e43cecf769cdbb52"}','c8977de5af3db07b910c4d79327066a08e5921825d15e50f51e76565dec9fefd');
CREATE TABLE firmloop_holds (
    queue TEXT NOT NULL,
    permit INTEGER NOT NULL,
    case_id TEXT NOT NULL,
    PRIMARY KEY (queue, permit)
);
INSERT INTO "firmloop_holds" VALUES('exclusive:2bac0f74d44007ce6a55601cd7bbfc2c',0,'t822b33ad87c148a0~pending');
CREATE TABLE firmloop_inbox (
    case_id TEXT NOT NULL,
    seq BIGINT NOT NULL,
    audience TEXT NOT NULL,
    urgency BIGINT NOT NULL,
    domain TEXT NOT NULL,
    kind TEXT NOT NULL, cost BIGINT NOT NULL DEFAULT 0, hidden_from TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (case_id, seq, audience)
);
INSERT INTO "firmloop_inbox" VALUES('t822b33ad87c148a0~half-signed',6,'t822b33ad87c148a0~role:finance',1894060800000000,'invoices','approval',0,'
ann

lea
');
INSERT INTO "firmloop_inbox" VALUES('t822b33ad87c148a0~run/~invoices.open',4,'t822b33ad87c148a0~role:legal',1894060800000000,'invoices','approval',0,'
ann
');
CREATE TABLE firmloop_last_roles (
    name TEXT PRIMARY KEY,
    roles TEXT NOT NULL
);
CREATE TABLE firmloop_outbox (
    subscriber TEXT NOT NULL,
    case_id TEXT NOT NULL,
    seq BIGINT NOT NULL,
    kind TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (case_id, seq, subscriber)
);
CREATE TABLE firmloop_outbox_pauses (
    subscriber TEXT PRIMARY KEY,
    paused_until BIGINT NOT NULL
);
CREATE TABLE firmloop_paused_threads (
    case_id TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    owner TEXT,
    PRIMARY KEY (case_id, thread_id)
);
CREATE TABLE firmloop_payloads (
    case_id TEXT NOT NULL,
    ref TEXT NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (case_id, ref)
);
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','96f82b9680b9f8b7a1c5a60cc6d4a4db',X'7B226C6162656C73223A7B226F72646572223A2268616C662D7369676E6564227D2C227469746C65223A22496E766F69636520666F722068616C662D7369676E6564227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','8d035a8f79a66c2d3988811df4d8c6f8',X'2274383232623333616438376331343861307E68616C662D7369676E656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','8f246a44e9e4cd26032bd570b7f2052b',X'7B22647565223A22323033302D30312D3031222C226F72646572223A2268616C662D7369676E6564227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','55ea314b8c9aed3ebe35e3bc938618c5',X'2268616C662D7369676E656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','dac04a5bc0ef48e420e25e4a591f017b',X'226466373637626530326431613562633564656537363534626337653636653430656638626633326322');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','cd3cc27c95b0f6eed15c6173d3992b03',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','adefad80192bff390e447942ee061619',X'74727565');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','24f696d47eb22191a276d9533648e6d5',X'2254686520636F6E74726163742069732066696E652E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','19a258761d7c73ff466526b8c72095ca',X'7B226C6162656C73223A7B226F72646572223A226E6F2D676F6F6473227D2C227469746C65223A22496E766F69636520666F72206E6F2D676F6F6473227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','c0171ba1aeab336a6952baac3a7dc70e',X'7B22647565223A22323033302D30312D3031222C226F72646572223A226E6F2D676F6F6473227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','ac9beeff5b0da2998dfc3314d4cfd845',X'2274383232623333616438376331343861307E6E6F2D676F6F647322');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','1f82bb4f779db75e82f3a722d904082d',X'226E6F2D676F6F647322');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','6782ca6d95ab60781a83953c0d873b01',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','fd6b5146e1c1d79bdf86533f7c204282',X'223936323566396134383131316634343032393634356162376334626232653063333835376338323222');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','cab4ac65a5b7d1518d50ca76c9407f6c',X'2270617920697320617070726F7665642C20616E6420776169747320666F7220746865207369676E616C20676F6F64732066726F6D2074686520726F6C65202777617265686F757365272E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','7f7b25d771f7dd0f3bea4f5f01ba4c5c',X'7B22647565223A22323033302D30312D3034222C226F72646572223A226E6F742D647565227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','6ff02aa2c5ec2dd1b9245b28d63ddd29',X'226E6F742D64756522');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','b546536dbf3f89b4bd47fb3efce1998e',X'7B226C6162656C73223A7B226F72646572223A226E6F742D647565227D2C227469746C65223A22496E766F69636520666F72206E6F742D647565227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','79acf9a9e497a8c5e4410739e8a9aa39',X'2274383232623333616438376331343861307E6E6F742D64756522');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','882e6315d32110b454c144d67100492d',X'226332303863376465613632383266316335326164366132336332386534666265326430326261356322');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','6e216beaf4ebfbdd6ff6eea9707baf6f',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','49a7767d219cd6d476025430ddb235f8',X'74727565');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','0ec7bfd31d08a6e2c62b35ef3b62e554',X'2270617920697320617070726F7665642C20616E6420776169747320666F7220323033302D30312D30342030303A30303A3030205554432E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','cb240b1378bdf50a3d1ea1b2111fbc77',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','d6d6ed098674c0b74c0a47ec5ec1c15f',X'2270656E64696E6722');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','1985b961aa34c927682bf69e925953dd',X'7B226C6162656C73223A7B226F72646572223A2270656E64696E67227D2C227469746C65223A22496E766F69636520666F722070656E64696E67227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','c3606bf5ac4c97bed6c0cc6c4367161c',X'7B22647565223A22323033302D30312D3031222C226F72646572223A2270656E64696E67227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','8f3b834fda4abc79aeae6c87dc2b5ac4',X'2274383232623333616438376331343861307E70656E64696E6722');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','fdd5e5344f1be006fa980966b8ffee7c',X'223931336461626438363361393061383732363038313633316265663762303264393263393634313422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','0069f4505fd95139f4d5f58874deda6d',X'74727565');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','b2ee5dd3abb08f80f61683f87c289900',X'227472616E736665722D74383232623333616438376331343861307E70656E64696E6722');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','83c1fd4ace82efc7b6db07892843dcca',X'22706179207761732061636365707465642C20616E6420776169747320666F722074686520726F6C65202762616E6B2720746F20636F6E6669726D2069742E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','8d39e98d6e0e975ca8dc5861bb0e8706',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','236917c72e144b59d99b59b486438641',X'2270656E64696E6722');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','e2b3b0d8b6a1639c9e2fe0784350f6ca',X'7B226C6162656C73223A7B226F72646572223A2270656E64696E67227D2C227469746C65223A22496E766F69636520666F722070656E64696E67227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','6fd3d6b8465423542cd7537b765700f9',X'2274383232623333616438376331343861307E71756575656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','7f95b66c36065a00044591e8b39168f9',X'223236626465646438653435663339616338626363363332353134366534316333376237373330326422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','385c86e350d1cbd4d2cad7bfa937d0f0',X'7B22647565223A22323033302D30312D3031222C226F72646572223A2270656E64696E67227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','c8ca5774f004611eca63f9b5072f9811',X'74727565');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','c984618859984730f612217b9cbd969b',X'2270617920697320617070726F7665642C20616E6420776169747320666F7220616E6F746865722063617365207468617420686173207468652073616D65206578636C7573697665206B65792E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run','c6799423dbe0149d3306159f9a78f051',X'5B2272656675736564222C226F70656E225D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run','4e3589555a9faea1ed0c9a843085015b',X'5B5B2272656675736564222C7B22647565223A22323033302D30312D3031222C226F72646572223A2272656675736564227D5D2C5B226F70656E222C7B22647565223A22323033302D30312D3031222C226F72646572223A226F70656E227D5D5D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','04fc793b81d21ff02ae077660f075e39',X'22497420776169747320697473207475726E3A2069747320706172656E742072756E73203130206F6620697473206368696C6472656E206174206F6E63652E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','6f9a211b46f9037d95398c766a389f01',X'7B22647565223A22323033302D30312D3031222C226F72646572223A2272656675736564227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','85ffe5e5f3adf35764747e0b008f38e4',X'7B22647565223A22323033302D30312D3031222C226F72646572223A226F70656E227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','f48edef837af7c1ba2fdd7d19a31e5d7',X'22497420776169747320697473207475726E3A2069747320706172656E742072756E73203130206F6620697473206368696C6472656E206174206F6E63652E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run','10fc0a4b822eace0c28a2214142e35d2',X'22497420776169747320666F7220746865203220636173657320696E20696E766F6963657320746F20656E642E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','db39d383d74480aca938af5257ab2dbe',X'2274383232623333616438376331343861307E72756E2F7E696E766F696365732E6F70656E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','0198343ca14f0c9ab1448e0abbf4d8cf',X'226161633637383838613531633738303537613032356531386232643635373134646339633034343022');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','26b5ac31556cbecbb14dc8dbfa540f86',X'7B226C6162656C73223A7B226F72646572223A226F70656E227D2C227469746C65223A22496E766F69636520666F72206F70656E227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','5dd9cf64a546a51b1e226a4d82a3cff1',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','d240df7bd7723e7af7b96fd5e3def1e6',X'226F70656E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','5fa677046614822fdb25b70ecc057c7b',X'2274383232623333616438376331343861307E72756E2F7E696E766F696365732E7265667573656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','806e78d70b65799ac73c0af39e37d4b6',X'223732613966653364646236323265313034613930376639313764343964386636383435356430306222');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','59fa5d0814193af321786aaea86ce2b2',X'7B226C6162656C73223A7B226F72646572223A2272656675736564227D2C227469746C65223A22496E766F69636520666F722072656675736564227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','f9bb52edff5eb69761e6351bfea4b235',X'227265667573656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','81c958153fd9c3bcc6c72ddab61eed3d',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','2fc98665a638b9af64b18197b8ce0fb9',X'224E6F20636F6E74726163742E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','475c428770118e0434f26910e71d00e9',X'2254686520636173652063616E6E6F7420676F206F6E3A20706179207761732072656A65637465643A204E6F20636F6E74726163742E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','8698752c6eac7a8cd87619c1be92cfc6',X'2274383232623333616438376331343861307E73757370656E64656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','4935b5f9288eb0f2a20457e963d51aba',X'223339366137623236656164393266336630663732643962353934393736303632353531613439343222');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','e901d0d9346371767a23f33e4a09376c',X'2273757370656E64656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','086cd83923d2d75dbd1782ba1b6420b4',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','55618dd41dfe5cfb9517fbc299d0e179',X'7B226C6162656C73223A7B226F72646572223A2273757370656E646564227D2C227469746C65223A22496E766F69636520666F722073757370656E646564227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','bdfde94ae12defde07766e07698491f9',X'7B22647565223A22323033302D30312D3031222C226F72646572223A2273757370656E646564227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','4164878a5ad2bcf94324a5870b40e244',X'74727565');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','d564c0383151ef18e43cecf769cdbb52',X'227061792069732073757370656E646564206279206F6C67613A205468652062616E6B206973206368616E67696E67206974732073797374656D732E22');
CREATE TABLE firmloop_possible_names (
    account TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (account, kind, name)
);
CREATE TABLE firmloop_probes (
    id TEXT PRIMARY KEY,
    filler BLOB NOT NULL
);
CREATE TABLE firmloop_readers (
    case_id TEXT NOT NULL,
    reader TEXT NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (case_id, reader)
);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~half-signed','t822b33ad87c148a0~user:ann',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~half-signed','t822b33ad87c148a0~role:finance',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~half-signed','t822b33ad87c148a0~role:legal',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~half-signed','t822b33ad87c148a0~role:operator',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~no-goods','t822b33ad87c148a0~user:ann',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~no-goods','t822b33ad87c148a0~role:finance',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~no-goods','t822b33ad87c148a0~role:legal',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~no-goods','t822b33ad87c148a0~role:operator',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~not-due','t822b33ad87c148a0~user:ann',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~not-due','t822b33ad87c148a0~role:finance',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~not-due','t822b33ad87c148a0~role:legal',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~not-due','t822b33ad87c148a0~role:operator',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~pending','t822b33ad87c148a0~user:ann',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~pending','t822b33ad87c148a0~role:finance',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~pending','t822b33ad87c148a0~role:legal',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~pending','t822b33ad87c148a0~role:operator',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~queued','t822b33ad87c148a0~user:ann',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~queued','t822b33ad87c148a0~role:finance',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~queued','t822b33ad87c148a0~role:legal',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~queued','t822b33ad87c148a0~role:operator',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run','t822b33ad87c148a0~user:ann',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run','t822b33ad87c148a0~role:operator',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run/~invoices.refused','t822b33ad87c148a0~user:ann',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run/~invoices.refused','t822b33ad87c148a0~role:operator',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run/~invoices.open','t822b33ad87c148a0~user:ann',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run/~invoices.open','t822b33ad87c148a0~role:operator',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run/~invoices.open','t822b33ad87c148a0~role:finance',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run/~invoices.open','t822b33ad87c148a0~role:legal',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run/~invoices.refused','t822b33ad87c148a0~role:finance',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run/~invoices.refused','t822b33ad87c148a0~role:legal',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~suspended','t822b33ad87c148a0~user:ann',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~suspended','t822b33ad87c148a0~role:finance',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~suspended','t822b33ad87c148a0~role:legal',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~suspended','t822b33ad87c148a0~role:operator',1893456000000000);
CREATE TABLE firmloop_references (
    case_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (case_id, digest, role)
);
INSERT INTO "firmloop_references" VALUES('t822b33ad87c148a0~pending','9b41cdbd0758bac446d2894c91800fc0','bank');
INSERT INTO "firmloop_references" VALUES('t822b33ad87c148a0~pending','77b67cd57fad38645c6076d9c9abe275','bank');
CREATE TABLE firmloop_secrets (
    name TEXT PRIMARY KEY,
    secret TEXT NOT NULL
);
CREATE TABLE firmloop_sessions (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    content TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE TABLE firmloop_speakers (
    thread TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (thread, name)
);
CREATE TABLE firmloop_spellings (
    name TEXT PRIMARY KEY,
    spelling TEXT NOT NULL
);
CREATE TABLE firmloop_states (
    case_id TEXT PRIMARY KEY,
    state TEXT NOT NULL
);
INSERT INTO "firmloop_states" VALUES('t822b33ad87c148a0~half-signed','{"id":"t822b33ad87c148a0~half-signed","seq":7,"head":"37f91da56348e89c64214d33321821a0cf4057902f41fad6392bc23ad3796132","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","labelled":[2,"96f82b9680b9f8b7a1c5a60cc6d4a4db"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","request":{"id":"t822b33ad87c148a0~half-signed:3-cd3cc2","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"cd3cc27c95b0f6eed15c6173d3992b03","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~half-signed","tool":"pay","result":"receipt","arguments":{"task":"8f246a44e9e4cd26032bd570b7f2052b","case_id":"8d035a8f79a66c2d3988811df4d8c6f8"},"results":{"task":[1,"8f246a44e9e4cd26032bd570b7f2052b"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"7c5fc72dfa7ccd966344e57dd9684957","cost":"0","key":"dac04a5bc0ef48e420e25e4a591f017b","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"55ea314b8c9aed3ebe35e3bc938618c5"},"quorum":2,"approvers":["lea"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0]},"stage_since":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"8f246a44e9e4cd26032bd570b7f2052b","source":"task"},"goods":{"number":1,"value":"adefad80192bff390e447942ee061619","source":"signal","writer":"dock"}},"news":1}}');
INSERT INTO "firmloop_states" VALUES('t822b33ad87c148a0~no-goods','{"id":"t822b33ad87c148a0~no-goods","seq":7,"head":"87ff0f123a333fc8dd20d09ae827455bf2a48d846bfa8ad7a266f17690862017","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"cab4ac65a5b7d1518d50ca76c9407f6c","wake_at":1896048000000000,"awaited":[{"kind":"signal","name":"goods","role":"warehouse","until":1896048000000000}],"signal_deadlines":{"goods":1896048000000000},"labelled":[2,"19a258761d7c73ff466526b8c72095ca"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~no-goods","tool":"pay","result":"receipt","arguments":{"task":"c0171ba1aeab336a6952baac3a7dc70e","case_id":"ac9beeff5b0da2998dfc3314d4cfd845"},"results":{"task":[1,"c0171ba1aeab336a6952baac3a7dc70e"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"15ebd690c6a483043afaab46e108fe75","cost":"0","key":"fd6b5146e1c1d79bdf86533f7c204282","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"1f82bb4f779db75e82f3a722d904082d"},"request":{"id":"t822b33ad87c148a0~no-goods:3-6782ca","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"6782ca6d95ab60781a83953c0d873b01","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~no-goods","tool":"pay","result":"receipt","arguments":{"task":"c0171ba1aeab336a6952baac3a7dc70e","case_id":"ac9beeff5b0da2998dfc3314d4cfd845"},"results":{"task":[1,"c0171ba1aeab336a6952baac3a7dc70e"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"15ebd690c6a483043afaab46e108fe75","cost":"0","key":"fd6b5146e1c1d79bdf86533f7c204282","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"1f82bb4f779db75e82f3a722d904082d"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"c0171ba1aeab336a6952baac3a7dc70e","source":"task"}}}}');
INSERT INTO "firmloop_states" VALUES('t822b33ad87c148a0~not-due','{"id":"t822b33ad87c148a0~not-due","seq":8,"head":"9d5c306b5cbb36e2a3f5e69eef217d12be4cb38eb5a147c96d6807b28dfaa88d","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"0ec7bfd31d08a6e2c62b35ef3b62e554","wake_at":1893715200000000,"awaited":[{"kind":"time","name":"pay","until":1893715200000000}],"labelled":[2,"b546536dbf3f89b4bd47fb3efce1998e"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~not-due","tool":"pay","result":"receipt","arguments":{"task":"7f7b25d771f7dd0f3bea4f5f01ba4c5c","case_id":"79acf9a9e497a8c5e4410739e8a9aa39"},"results":{"task":[1,"7f7b25d771f7dd0f3bea4f5f01ba4c5c"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"9e56e12a5ccdbc17c356d7e8b72f5e80","cost":"0","key":"882e6315d32110b454c144d67100492d","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893715200000000,"exclusive":"6ff02aa2c5ec2dd1b9245b28d63ddd29"},"request":{"id":"t822b33ad87c148a0~not-due:3-6e216b","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"6e216beaf4ebfbdd6ff6eea9707baf6f","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~not-due","tool":"pay","result":"receipt","arguments":{"task":"7f7b25d771f7dd0f3bea4f5f01ba4c5c","case_id":"79acf9a9e497a8c5e4410739e8a9aa39"},"results":{"task":[1,"7f7b25d771f7dd0f3bea4f5f01ba4c5c"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"9e56e12a5ccdbc17c356d7e8b72f5e80","cost":"0","key":"882e6315d32110b454c144d67100492d","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893715200000000,"exclusive":"6ff02aa2c5ec2dd1b9245b28d63ddd29"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"7f7b25d771f7dd0f3bea4f5f01ba4c5c","source":"task"},"goods":{"number":1,"value":"49a7767d219cd6d476025430ddb235f8","source":"signal","writer":"dock"}},"news":1}}');
INSERT INTO "firmloop_states" VALUES('t822b33ad87c148a0~pending','{"id":"t822b33ad87c148a0~pending","seq":11,"head":"d5f944aa8e522cdee01a1bca568cdb4e7caf5f0ac0b7ea24451db232f14cb77b","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"83c1fd4ace82efc7b6db07892843dcca","wake_at":1894060800000000,"awaited":[{"kind":"confirmation","name":"pay","role":"bank","until":1894060800000000}],"labelled":[2,"1985b961aa34c927682bf69e925953dd"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~pending","tool":"pay","result":"receipt","arguments":{"task":"c3606bf5ac4c97bed6c0cc6c4367161c","case_id":"8f3b834fda4abc79aeae6c87dc2b5ac4"},"results":{"task":[1,"c3606bf5ac4c97bed6c0cc6c4367161c"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"16f5b31478cd3bd805fd14204ed55bd9","cost":"0","key":"fdd5e5344f1be006fa980966b8ffee7c","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"d6d6ed098674c0b74c0a47ec5ec1c15f"},"request":{"id":"t822b33ad87c148a0~pending:3-cb240b","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"cb240b1378bdf50a3d1ea1b2111fbc77","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~pending","tool":"pay","result":"receipt","arguments":{"task":"c3606bf5ac4c97bed6c0cc6c4367161c","case_id":"8f3b834fda4abc79aeae6c87dc2b5ac4"},"results":{"task":[1,"c3606bf5ac4c97bed6c0cc6c4367161c"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"16f5b31478cd3bd805fd14204ed55bd9","cost":"0","key":"fdd5e5344f1be006fa980966b8ffee7c","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"d6d6ed098674c0b74c0a47ec5ec1c15f"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000}},"exclusive":"d6d6ed098674c0b74c0a47ec5ec1c15f","claim":{"seq":9,"snapshot":{"case":"t822b33ad87c148a0~pending","tool":"pay","result":"receipt","arguments":{"task":"c3606bf5ac4c97bed6c0cc6c4367161c","case_id":"8f3b834fda4abc79aeae6c87dc2b5ac4"},"results":{"task":[1,"c3606bf5ac4c97bed6c0cc6c4367161c"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"16f5b31478cd3bd805fd14204ed55bd9","cost":"0","key":"fdd5e5344f1be006fa980966b8ffee7c","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"d6d6ed098674c0b74c0a47ec5ec1c15f"},"at":1893456000000000,"sends":1,"terms":{"settle":300000000,"confirmed_by":"bank"},"pending_until":1894060800000000},"used":{"steps":"1","spend":"0"}},"domain":{"results":{"task":{"number":1,"value":"c3606bf5ac4c97bed6c0cc6c4367161c","source":"task"},"goods":{"number":1,"value":"0069f4505fd95139f4d5f58874deda6d","source":"signal","writer":"dock"}},"news":1}}');
INSERT INTO "firmloop_states" VALUES('t822b33ad87c148a0~queued','{"id":"t822b33ad87c148a0~queued","seq":8,"head":"cbd957788ecc69dfa918e71bc358dc63191e9766e1579cc9629fb112abfa04da","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"c984618859984730f612217b9cbd969b","awaited":[{"kind":"exclusive","name":"pay"}],"labelled":[2,"e2b3b0d8b6a1639c9e2fe0784350f6ca"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~queued","tool":"pay","result":"receipt","arguments":{"task":"385c86e350d1cbd4d2cad7bfa937d0f0","case_id":"6fd3d6b8465423542cd7537b765700f9"},"results":{"task":[1,"385c86e350d1cbd4d2cad7bfa937d0f0"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"c1e81ad96139fa879870606c5fe41c51","cost":"0","key":"7f95b66c36065a00044591e8b39168f9","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"236917c72e144b59d99b59b486438641"},"request":{"id":"t822b33ad87c148a0~queued:3-8d39e9","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"8d39e98d6e0e975ca8dc5861bb0e8706","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~queued","tool":"pay","result":"receipt","arguments":{"task":"385c86e350d1cbd4d2cad7bfa937d0f0","case_id":"6fd3d6b8465423542cd7537b765700f9"},"results":{"task":[1,"385c86e350d1cbd4d2cad7bfa937d0f0"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"c1e81ad96139fa879870606c5fe41c51","cost":"0","key":"7f95b66c36065a00044591e8b39168f9","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"236917c72e144b59d99b59b486438641"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"385c86e350d1cbd4d2cad7bfa937d0f0","source":"task"},"goods":{"number":1,"value":"c8ca5774f004611eca63f9b5072f9811","source":"signal","writer":"dock"}},"news":1}}');
INSERT INTO "firmloop_states" VALUES('t822b33ad87c148a0~run/~invoices.refused','{"id":"t822b33ad87c148a0~run/~invoices.refused","seq":6,"head":"7922d3d04edcd7533c3fc02e383b24a87eec9c8fbea882b981183d33a8436c48","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"rejected","reason":"475c428770118e0434f26910e71d00e9","cause":"stuck","labelled":[3,"59fa5d0814193af321786aaea86ce2b2"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","parent":{"case":"t822b33ad87c148a0~run","result":"invoices","position":1,"concurrency":10,"domains":["runs"]},"declined":{"pay":{"fate":"rejected","snapshot":{"case":"t822b33ad87c148a0~run/~invoices.refused","tool":"pay","result":"receipt","arguments":{"task":"6f9a211b46f9037d95398c766a389f01","case_id":"5fa677046614822fdb25b70ecc057c7b"},"results":{"task":[1,"6f9a211b46f9037d95398c766a389f01"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"8355eb06b270a4ed5268665dd7e67e3e","cost":"0","key":"806e78d70b65799ac73c0af39e37d4b6","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"f9bb52edff5eb69761e6351bfea4b235"},"reason":"2fc98665a638b9af64b18197b8ce0fb9"}},"rejections":[{"fate":"rejected","snapshot":{"case":"t822b33ad87c148a0~run/~invoices.refused","tool":"pay","result":"receipt","arguments":{"task":"6f9a211b46f9037d95398c766a389f01","case_id":"5fa677046614822fdb25b70ecc057c7b"},"results":{"task":[1,"6f9a211b46f9037d95398c766a389f01"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"8355eb06b270a4ed5268665dd7e67e3e","cost":"0","key":"806e78d70b65799ac73c0af39e37d4b6","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"f9bb52edff5eb69761e6351bfea4b235"},"reason":"2fc98665a638b9af64b18197b8ce0fb9"}]},"domain":{"results":{"task":{"number":1,"value":"6f9a211b46f9037d95398c766a389f01","source":"task"}}}}');
INSERT INTO "firmloop_states" VALUES('t822b33ad87c148a0~run/~invoices.open','{"id":"t822b33ad87c148a0~run/~invoices.open","seq":4,"head":"f08b979a4734c19cfab40d2ad18eb102bc222f9000edcbd14d91c76fccd54e72","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","labelled":[3,"26b5ac31556cbecbb14dc8dbfa540f86"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","request":{"id":"t822b33ad87c148a0~run/~invoices.open:4-5dd9cf","seq":4,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["legal"],"excluded":["ann"]},"body":"5dd9cf64a546a51b1e226a4d82a3cff1","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~run/~invoices.open","tool":"pay","result":"receipt","arguments":{"task":"85ffe5e5f3adf35764747e0b008f38e4","case_id":"db39d383d74480aca938af5257ab2dbe"},"results":{"task":[1,"85ffe5e5f3adf35764747e0b008f38e4"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"5b252851812f24df7afa1b1597b82cad","cost":"0","key":"0198343ca14f0c9ab1448e0abbf4d8cf","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"d240df7bd7723e7af7b96fd5e3def1e6"},"quorum":2,"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}]},"parent":{"case":"t822b33ad87c148a0~run","result":"invoices","position":2,"concurrency":10,"domains":["runs"]}},"domain":{"results":{"task":{"number":1,"value":"85ffe5e5f3adf35764747e0b008f38e4","source":"task"}}}}');
INSERT INTO "firmloop_states" VALUES('t822b33ad87c148a0~run','{"id":"t822b33ad87c148a0~run","seq":4,"head":"512433e1ebbae37c82f95edaae0451562d2be266ee539614e58962bafdb2efc5","workflow":{"domain":"runs","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"10fc0a4b822eace0c28a2214142e35d2","awaited":[{"kind":"children","name":"invoices"}],"readers":{"users":["ann"],"roles":["operator"]},"code":"ab29695fbb7b","children":{"invoices":{"tool":"split","domain":"invoices","total":2,"concurrency":10,"tasks":"4e3589555a9faea1ed0c9a843085015b","inputs":{"task":1},"sources":["task"],"started":2}},"used":{"steps":"1"}},"domain":{"results":{"task":{"number":1,"value":"c6799423dbe0149d3306159f9a78f051","source":"task"}}}}');
INSERT INTO "firmloop_states" VALUES('t822b33ad87c148a0~suspended','{"id":"t822b33ad87c148a0~suspended","seq":9,"head":"c8977de5af3db07b910c4d79327066a08e5921825d15e50f51e76565dec9fefd","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"d564c0383151ef18e43cecf769cdbb52","awaited":[{"kind":"suspension","name":"pay","role":"operator"}],"labelled":[2,"55618dd41dfe5cfb9517fbc299d0e179"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~suspended","tool":"pay","result":"receipt","arguments":{"task":"bdfde94ae12defde07766e07698491f9","case_id":"8698752c6eac7a8cd87619c1be92cfc6"},"results":{"task":[1,"bdfde94ae12defde07766e07698491f9"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"93a8a02e63fa46f3e27494d666ce6767","cost":"0","key":"4935b5f9288eb0f2a20457e963d51aba","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"e901d0d9346371767a23f33e4a09376c"},"request":{"id":"t822b33ad87c148a0~suspended:3-086cd8","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"086cd83923d2d75dbd1782ba1b6420b4","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~suspended","tool":"pay","result":"receipt","arguments":{"task":"bdfde94ae12defde07766e07698491f9","case_id":"8698752c6eac7a8cd87619c1be92cfc6"},"results":{"task":[1,"bdfde94ae12defde07766e07698491f9"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"93a8a02e63fa46f3e27494d666ce6767","cost":"0","key":"4935b5f9288eb0f2a20457e963d51aba","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"e901d0d9346371767a23f33e4a09376c"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"bdfde94ae12defde07766e07698491f9","source":"task"},"goods":{"number":1,"value":"4164878a5ad2bcf94324a5870b40e244","source":"signal","writer":"dock"}},"news":1}}');
CREATE TABLE firmloop_store (id TEXT NOT NULL, version INTEGER NOT NULL);
INSERT INTO "firmloop_store" VALUES('cc182557ba3d870f89608f58f1b08650',3);
CREATE TABLE firmloop_subscriptions (
    kind TEXT NOT NULL,
    subscriber TEXT NOT NULL,
    PRIMARY KEY (kind, subscriber)
);
CREATE TABLE firmloop_suspensions (
    id TEXT PRIMARY KEY,
    tenant TEXT NOT NULL,
    domain TEXT NOT NULL,
    tool TEXT NOT NULL,
    operators TEXT NOT NULL,
    suspended_by TEXT NOT NULL,
    reason TEXT NOT NULL,
    at BIGINT NOT NULL,
    lifted_by TEXT,
    lifted_at BIGINT
);
INSERT INTO "firmloop_suspensions" VALUES('d337dc7112997dea','acme','invoices','','operator','olga','The bank is changing its systems.',1893456000000000,NULL,NULL);
CREATE TABLE firmloop_terms (
    case_id TEXT NOT NULL,
    term BLOB NOT NULL,
    seq BIGINT NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (case_id, term, seq)
) WITHOUT ROWID;
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~pending',X'41626F',9,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~pending',X'416C6561',9,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~half-signed',X'64696E766F696365730074383232623333616438376331343861307E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~no-goods',X'64696E766F696365730074383232623333616438376331343861307E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~not-due',X'64696E766F696365730074383232623333616438376331343861307E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~pending',X'64696E766F696365730074383232623333616438376331343861307E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~queued',X'64696E766F696365730074383232623333616438376331343861307E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.open',X'64696E766F696365730074383232623333616438376331343861307E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.refused',X'64696E766F696365730074383232623333616438376331343861307E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~suspended',X'64696E766F696365730074383232623333616438376331343861307E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run',X'6472756E730074383232623333616438376331343861307E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~half-signed',X'6C6F726465720068616C662D7369676E6564',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~no-goods',X'6C6F72646572006E6F2D676F6F6473',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~not-due',X'6C6F72646572006E6F742D647565',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.open',X'6C6F72646572006F70656E',3,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~pending',X'6C6F726465720070656E64696E67',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~queued',X'6C6F726465720070656E64696E67',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.refused',X'6C6F726465720072656675736564',3,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~suspended',X'6C6F726465720073757370656E646564',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.open',X'7074383232623333616438376331343861307E72756E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.refused',X'7074383232623333616438376331343861307E72756E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~half-signed',X'77616E6E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~no-goods',X'77616E6E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~not-due',X'77616E6E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~pending',X'77616E6E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~queued',X'77616E6E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run',X'77616E6E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.open',X'77616E6E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.refused',X'77616E6E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~suspended',X'77616E6E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~not-due',X'77647565',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~half-signed',X'77666F72',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~no-goods',X'77666F72',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~not-due',X'77666F72',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~pending',X'77666F72',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~queued',X'77666F72',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.open',X'77666F72',3,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.refused',X'77666F72',3,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~suspended',X'77666F72',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~no-goods',X'77676F6F6473',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~half-signed',X'7768616C66',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~half-signed',X'77696E766F696365',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~no-goods',X'77696E766F696365',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~not-due',X'77696E766F696365',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~pending',X'77696E766F696365',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~queued',X'77696E766F696365',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.open',X'77696E766F696365',3,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.refused',X'77696E766F696365',3,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~suspended',X'77696E766F696365',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.open',X'77696E766F69636573',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.refused',X'77696E766F69636573',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~no-goods',X'776E6F',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~not-due',X'776E6F74',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.open',X'776F70656E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~pending',X'7770656E64696E67',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~queued',X'7770656E64696E67',2,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~queued',X'77717565756564',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.refused',X'7772656675736564',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run',X'7772756E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.open',X'7772756E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~run/~invoices.refused',X'7772756E',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~half-signed',X'777369676E6564',0,1893456000000000);
INSERT INTO "firmloop_terms" VALUES('t822b33ad87c148a0~suspended',X'7773757370656E646564',0,1893456000000000);
CREATE TABLE firmloop_threads (
    case_id TEXT NOT NULL,
    owner TEXT NOT NULL,
    PRIMARY KEY (case_id, owner)
);
CREATE TABLE firmloop_waiters (
    case_id TEXT PRIMARY KEY,
    queue TEXT NOT NULL,
    permits INTEGER NOT NULL,
    since BIGINT NOT NULL
);
INSERT INTO "firmloop_waiters" VALUES('t822b33ad87c148a0~queued','exclusive:2bac0f74d44007ce6a55601cd7bbfc2c',1,1893456000000000);
INSERT INTO "firmloop_waiters" VALUES('t822b33ad87c148a0~run','children:t822b33ad87c148a0~run/~invoices',1,1893456000000000);
CREATE TABLE firmloop_wakeups (
    id TEXT PRIMARY KEY,
    queue TEXT NOT NULL
);
CREATE INDEX firmloop_cases_due ON firmloop_cases (domain, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX firmloop_cases_started ON firmloop_cases (started_at, id);
CREATE INDEX firmloop_readers_since ON firmloop_readers (reader, since, case_id);
CREATE INDEX firmloop_outbox_due ON firmloop_outbox (subscriber, due_at);
CREATE INDEX firmloop_cases_code ON firmloop_cases (domain, code) WHERE coalesce(due_at, -1) >= 0;
CREATE INDEX firmloop_account_names_account ON firmloop_account_names (account);
CREATE INDEX firmloop_paused_threads_thread ON firmloop_paused_threads (thread_id);
CREATE INDEX firmloop_references_digest ON firmloop_references (digest, role);
CREATE INDEX firmloop_holds_case ON firmloop_holds (case_id);
CREATE INDEX firmloop_waiters_queue ON firmloop_waiters (queue, since, case_id);
CREATE INDEX firmloop_children_group ON firmloop_children (group_id, position);
CREATE INDEX firmloop_children_unended ON firmloop_children (group_id, position) WHERE ended = 0;
CREATE INDEX firmloop_terms_since ON firmloop_terms (term, since, case_id, seq);
CREATE INDEX firmloop_cases_status ON firmloop_cases (status, started_at, id);
CREATE INDEX firmloop_cases_overdue ON firmloop_cases (overdue_at) WHERE overdue_at IS NOT NULL;
CREATE INDEX firmloop_inbox_audience ON firmloop_inbox (audience, kind, urgency, case_id);
CREATE UNIQUE INDEX firmloop_suspensions_in_force ON firmloop_suspensions (tenant, domain, tool, operators)
    WHERE lifted_at IS NULL;
COMMIT;
