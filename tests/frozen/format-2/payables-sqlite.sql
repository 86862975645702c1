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
    state TEXT NOT NULL
, code TEXT NOT NULL DEFAULT '', running_until BIGINT NOT NULL DEFAULT 0, tenant TEXT NOT NULL DEFAULT '');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~half-signed','invoices','waiting',7,1893456000000000,1893456000000000,1894000320000000,1894060800000000,0,0,'65ab6116aac3d3181351a468700a6777','{"id":"t822b33ad87c148a0~half-signed","seq":7,"head":"5ad38d4d014e3aa64ba57ce2c8ea9d4d68ee1aa6f1f8114eeec08423fde914e5","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","labelled":[2,"fe223c2ee4a1d2bbb366c5bb6608bf5d"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","request":{"id":"t822b33ad87c148a0~half-signed:3-73248b","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"73248bb8c12c7ba2a69219ea1262254c","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~half-signed","tool":"pay","result":"receipt","arguments":{"task":"383bf027b9e9c147ba067c071dd84035","case_id":"4248b288156684312e38050f0fbea8f5"},"results":{"task":[1,"383bf027b9e9c147ba067c071dd84035"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"d158b239cbb379a7a805e382ee1ce9db","cost":"0","key":"ff2d5226a5a732d1a5b48740cf799d64","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"1bfce20d6e695dd039ae62997e813973"},"quorum":2,"approvers":["lea"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0]},"stage_since":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"383bf027b9e9c147ba067c071dd84035","source":"task"},"goods":{"number":1,"value":"b06640024c10952e37e7206034225fda","source":"signal","writer":"dock"}},"news":1}}','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~no-goods','invoices','waiting',7,1893456000000000,1893456000000000,1896048000000000,1896048000000000,0,0,'80f328c70d422688ce6e3e0679b58d13','{"id":"t822b33ad87c148a0~no-goods","seq":7,"head":"a66a45a278ce05b20ef562f36a966aeba55d2bcd7df6d30123ddcea9a9642a09","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"c5bdd0e1449e396b1e89428e24962d87","wake_at":1896048000000000,"awaited":[{"kind":"signal","name":"goods","role":"warehouse","until":1896048000000000}],"signal_deadlines":{"goods":1896048000000000},"labelled":[2,"80317f24f3f3fd318b6e7d6db7fd01d6"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~no-goods","tool":"pay","result":"receipt","arguments":{"task":"98b0ca920cb11a3949f26a98a761d3ea","case_id":"1ed9f2636fab68027468a8f612af3d0f"},"results":{"task":[1,"98b0ca920cb11a3949f26a98a761d3ea"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"62e3f8f8c74e8f9bfc1c9d4ccee790f0","cost":"0","key":"ee3527ef1682395c9d8567cf68eec441","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"cd01593fb29aa88bf232e878680d554e"},"request":{"id":"t822b33ad87c148a0~no-goods:3-9a3676","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"9a36767ea47958c341413c3cd00183e6","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~no-goods","tool":"pay","result":"receipt","arguments":{"task":"98b0ca920cb11a3949f26a98a761d3ea","case_id":"1ed9f2636fab68027468a8f612af3d0f"},"results":{"task":[1,"98b0ca920cb11a3949f26a98a761d3ea"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"62e3f8f8c74e8f9bfc1c9d4ccee790f0","cost":"0","key":"ee3527ef1682395c9d8567cf68eec441","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"cd01593fb29aa88bf232e878680d554e"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"98b0ca920cb11a3949f26a98a761d3ea","source":"task"}}}}','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~not-due','invoices','waiting',8,1893456000000000,1893456000000000,1893715200000000,NULL,0,0,'868339726169f14337c5a1ef3db5d952','{"id":"t822b33ad87c148a0~not-due","seq":8,"head":"6199c11eefcd3e4e5ec43e97e49a6b36beded604bc63cc7807af3517b832aace","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"6b0b6d71847cd4159d551abad4fa8680","wake_at":1893715200000000,"awaited":[{"kind":"time","name":"pay","until":1893715200000000}],"labelled":[2,"659b4b6306ae3fc619afda9b52847164"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~not-due","tool":"pay","result":"receipt","arguments":{"task":"f12d0fcf6f9bc40f85a7eeb3209d50b2","case_id":"97d58e0ca657b2d2a032c00017eab47f"},"results":{"task":[1,"f12d0fcf6f9bc40f85a7eeb3209d50b2"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"fef2e8d76f16d8720e6e7f45fdee0328","cost":"0","key":"4485e72c4443a02b9857e0530485e3a6","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893715200000000,"exclusive":"26cb085362aebd538cedb3da91982fe0"},"request":{"id":"t822b33ad87c148a0~not-due:3-a4bc7b","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"a4bc7bf61b828141b76445e3da351dc6","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~not-due","tool":"pay","result":"receipt","arguments":{"task":"f12d0fcf6f9bc40f85a7eeb3209d50b2","case_id":"97d58e0ca657b2d2a032c00017eab47f"},"results":{"task":[1,"f12d0fcf6f9bc40f85a7eeb3209d50b2"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"fef2e8d76f16d8720e6e7f45fdee0328","cost":"0","key":"4485e72c4443a02b9857e0530485e3a6","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893715200000000,"exclusive":"26cb085362aebd538cedb3da91982fe0"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"f12d0fcf6f9bc40f85a7eeb3209d50b2","source":"task"},"goods":{"number":1,"value":"f40d34166f3b628d799a59eba6884f01","source":"signal","writer":"dock"}},"news":1}}','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~pending','invoices','waiting',11,1893456000000000,1893456000000000,1894060800000000,1894060800000000,0,0,'0cb153836dad3969ac7c384c42f45e18','{"id":"t822b33ad87c148a0~pending","seq":11,"head":"1b45d80593dbe96eec7bba02eff642138b04dd5a6936c7212fadda468601cf2b","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"552ee72cf2c16cf9fd8caf90cb745ed1","wake_at":1894060800000000,"awaited":[{"kind":"confirmation","name":"pay","role":"bank","until":1894060800000000}],"labelled":[2,"708560ff4fe69084a0b794feffc4dd42"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~pending","tool":"pay","result":"receipt","arguments":{"task":"100dffdacb2dcae607cf38b733d77851","case_id":"83955f2b885ea037a295e4da31693771"},"results":{"task":[1,"100dffdacb2dcae607cf38b733d77851"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"acfa763c3235c9cad574b8dcc446618f","cost":"0","key":"973c163fc2fccc7021fb5591caec073a","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"2308a2ff291c5df8810cc0934664d864"},"request":{"id":"t822b33ad87c148a0~pending:3-88c15c","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"88c15c5ad09c4e77772d593b33aa773c","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~pending","tool":"pay","result":"receipt","arguments":{"task":"100dffdacb2dcae607cf38b733d77851","case_id":"83955f2b885ea037a295e4da31693771"},"results":{"task":[1,"100dffdacb2dcae607cf38b733d77851"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"acfa763c3235c9cad574b8dcc446618f","cost":"0","key":"973c163fc2fccc7021fb5591caec073a","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"2308a2ff291c5df8810cc0934664d864"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000}},"exclusive":"2308a2ff291c5df8810cc0934664d864","claim":{"seq":9,"snapshot":{"case":"t822b33ad87c148a0~pending","tool":"pay","result":"receipt","arguments":{"task":"100dffdacb2dcae607cf38b733d77851","case_id":"83955f2b885ea037a295e4da31693771"},"results":{"task":[1,"100dffdacb2dcae607cf38b733d77851"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"acfa763c3235c9cad574b8dcc446618f","cost":"0","key":"973c163fc2fccc7021fb5591caec073a","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"2308a2ff291c5df8810cc0934664d864"},"at":1893456000000000,"sends":1,"terms":{"settle":300000000,"confirmed_by":"bank"},"pending_until":1894060800000000},"used":{"steps":"1","spend":"0"}},"domain":{"results":{"task":{"number":1,"value":"100dffdacb2dcae607cf38b733d77851","source":"task"},"goods":{"number":1,"value":"07f7f6faf2e3185a3547ca67126fa1e5","source":"signal","writer":"dock"}},"news":1}}','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~queued','invoices','waiting',8,1893456000000000,1893456000000000,NULL,1893456900000000,0,0,'1f17cd296a0a0a86596a37d516270838','{"id":"t822b33ad87c148a0~queued","seq":8,"head":"1f76d438b4d94e3499c47d278b93545302b25dd14a3c7d963703cb7c051c6357","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"fe8954d5a2085c9ee67037a62489e4e1","awaited":[{"kind":"exclusive","name":"pay"}],"labelled":[2,"fb39d6ad2b7585835e419fda1d7d364e"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~queued","tool":"pay","result":"receipt","arguments":{"task":"bf683aad01e8d7fdba7e204dcc81a93a","case_id":"82126253da0e4d88e0597f8958a09829"},"results":{"task":[1,"bf683aad01e8d7fdba7e204dcc81a93a"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"89bf9b0c4b55bedd052e3a72260fe27d","cost":"0","key":"8e15c9e75d95dcd6b6faf65355e69f33","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"957711aeb31e35a23dc849eed7edc7b6"},"request":{"id":"t822b33ad87c148a0~queued:3-c1756b","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"c1756b87920dc141eeb7c7f3ea544d9d","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~queued","tool":"pay","result":"receipt","arguments":{"task":"bf683aad01e8d7fdba7e204dcc81a93a","case_id":"82126253da0e4d88e0597f8958a09829"},"results":{"task":[1,"bf683aad01e8d7fdba7e204dcc81a93a"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"89bf9b0c4b55bedd052e3a72260fe27d","cost":"0","key":"8e15c9e75d95dcd6b6faf65355e69f33","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"957711aeb31e35a23dc849eed7edc7b6"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"bf683aad01e8d7fdba7e204dcc81a93a","source":"task"},"goods":{"number":1,"value":"f7dbf9e95081c24d2fba4b078118b400","source":"signal","writer":"dock"}},"news":1}}','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~run','runs','waiting',4,1893456000000000,1893456000000000,NULL,NULL,0,0,'d0130cbcda50bbf6fe6f968038402735','{"id":"t822b33ad87c148a0~run","seq":4,"head":"a2133df1ed5dff274fd22354250bd84b8cc23302f44d7ec6816e4ab5c11e5ed1","workflow":{"domain":"runs","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"95ed4dc3f77dce2c6a2e7d3bef232c2e","awaited":[{"kind":"children","name":"invoices"}],"readers":{"users":["ann"],"roles":["operator"]},"code":"ab29695fbb7b","children":{"invoices":{"tool":"split","domain":"invoices","total":2,"concurrency":10,"tasks":"7507fed167e0511a7c588534588ea9f2","inputs":{"task":1},"sources":["task"],"started":2}},"used":{"steps":"1"}},"domain":{"results":{"task":{"number":1,"value":"f74ba760348377516b197607c128d772","source":"task"}}}}','ab29695fbb7b',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~run/~invoices.refused','invoices','rejected',6,1893456000000000,1893456000000000,NULL,NULL,0,0,'e551fcb81a500a17d3e15722400dfd52','{"id":"t822b33ad87c148a0~run/~invoices.refused","seq":6,"head":"5bcc71021f757a30aae76f3e1b4c406d892be29fb461d4e2d9115ae9fd57ce13","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"rejected","reason":"7b7599ed57463049d41f660e4fd509e6","cause":"stuck","labelled":[3,"ede5191390db2963b92d31e6a0025350"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","parent":{"case":"t822b33ad87c148a0~run","result":"invoices","position":1,"concurrency":10,"domains":["runs"]},"declined":{"pay":{"fate":"rejected","snapshot":{"case":"t822b33ad87c148a0~run/~invoices.refused","tool":"pay","result":"receipt","arguments":{"task":"1022eb989291b6625bd1717ad294c8c5","case_id":"b14cdb3c5d7ceb36e8cc48006e6db40f"},"results":{"task":[1,"1022eb989291b6625bd1717ad294c8c5"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"785cff183513c0f3cd79d88fdbdfa45f","cost":"0","key":"4571eb0f1f4aa1e3ee7936c331759166","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"e39c250e3e6f356bc61bd2dcaf95bdf5"},"reason":"1630f7a539dad86dea1078db3c597725"}},"rejections":[{"fate":"rejected","snapshot":{"case":"t822b33ad87c148a0~run/~invoices.refused","tool":"pay","result":"receipt","arguments":{"task":"1022eb989291b6625bd1717ad294c8c5","case_id":"b14cdb3c5d7ceb36e8cc48006e6db40f"},"results":{"task":[1,"1022eb989291b6625bd1717ad294c8c5"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"785cff183513c0f3cd79d88fdbdfa45f","cost":"0","key":"4571eb0f1f4aa1e3ee7936c331759166","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"e39c250e3e6f356bc61bd2dcaf95bdf5"},"reason":"1630f7a539dad86dea1078db3c597725"}]},"domain":{"results":{"task":{"number":1,"value":"1022eb989291b6625bd1717ad294c8c5","source":"task"}}}}','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~run/~invoices.open','invoices','waiting',4,1893456000000000,1893456000000000,1894000320000000,1894060800000000,0,0,'32c25ae6e899ba30209f2268938df598','{"id":"t822b33ad87c148a0~run/~invoices.open","seq":4,"head":"e0a6941bff7ff0f083678fbcac406d6f2179b7aa654b6b2f68ca48546639801d","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","labelled":[3,"bd98f9fe17f677b7a9b5e15356464e1d"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","request":{"id":"t822b33ad87c148a0~run/~invoices.open:4-f4e834","seq":4,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["legal"],"excluded":["ann"]},"body":"f4e834f9639cb16532995c2c1e0f5e1e","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~run/~invoices.open","tool":"pay","result":"receipt","arguments":{"task":"232d4aef73c0ab790d082bfe85eec5b4","case_id":"1085ae7eae880555aec44c7e0414dacc"},"results":{"task":[1,"232d4aef73c0ab790d082bfe85eec5b4"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"3d54350fcd74627b1932d50cf2227801","cost":"0","key":"2596545cd671f0a501b50321e3364a1a","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"1b952e06a861ae65ac73ef03f9c2248d"},"quorum":2,"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}]},"parent":{"case":"t822b33ad87c148a0~run","result":"invoices","position":2,"concurrency":10,"domains":["runs"]}},"domain":{"results":{"task":{"number":1,"value":"232d4aef73c0ab790d082bfe85eec5b4","source":"task"}}}}','361fd5f741b9',0,'acme');
INSERT INTO "firmloop_cases" VALUES('t822b33ad87c148a0~suspended','invoices','waiting',9,1893456000000000,1893456000000000,1893456600000000,NULL,0,0,'25eb6925ddb8dc23617634d45cfede2d','{"id":"t822b33ad87c148a0~suspended","seq":9,"head":"15174b0a9469327d74be50a7880471b98788a15348c9ed12f6a0974b47c4b897","workflow":{"domain":"invoices","requester":"ann","operators":"operator","started_at":1893456000000000,"active_at":1893456000000000,"tenant":"acme","format":2,"status":"waiting","reason":"8070887f6e0186fb398b0869ff389dc2","awaited":[{"kind":"suspension","name":"pay","role":"operator"}],"labelled":[2,"bf7658ea694141f27324bed91a31feda"],"readers":{"users":["ann"],"roles":["finance","legal","operator"]},"code":"361fd5f741b9","consent":{"snapshot":{"case":"t822b33ad87c148a0~suspended","tool":"pay","result":"receipt","arguments":{"task":"7abb62277acf221095f14761899c3c37","case_id":"c9ed9a09211b1b1d606af3eb2388a6ce"},"results":{"task":[1,"7abb62277acf221095f14761899c3c37"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"fda1ed9e49dc4d7d6cea3d40f151bb7f","cost":"0","key":"01c120cf8678ec38294f25f37ff5284a","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"f72a6852e508760752982e5b000fde2a"},"request":{"id":"t822b33ad87c148a0~suspended:3-a64140","seq":3,"purpose":"approve","type":"CONFIRM","subject":"pay","audience":{"roles":["finance"],"excluded":["ann"]},"body":"a6414059ce92b2f9359fe327066a3878","opened_at":1893456000000000,"since":1893456000000000,"expires_at":1894060800000000,"reminders":[1894000320000000],"snapshot":{"case":"t822b33ad87c148a0~suspended","tool":"pay","result":"receipt","arguments":{"task":"7abb62277acf221095f14761899c3c37","case_id":"c9ed9a09211b1b1d606af3eb2388a6ce"},"results":{"task":[1,"7abb62277acf221095f14761899c3c37"]},"validation":"47a01a2d1352adb8773eee89173e90ba","policy":"1","rule":"fda1ed9e49dc4d7d6cea3d40f151bb7f","cost":"0","key":"01c120cf8678ec38294f25f37ff5284a","frozen":{"now":1893456000000000},"waits_for":["goods"],"not_before":1893456000000000,"exclusive":"f72a6852e508760752982e5b000fde2a"},"quorum":2,"approvers":["lea","bo"],"parts":[{"audience":{"roles":["legal"],"excluded":["ann"]},"quorum":1},{"audience":{"roles":["finance"],"excluded":["ann"]},"quorum":1,"stage":1}],"votes":{"lea":[0],"bo":[1]},"stage_since":1893456000000000},"paused_at":1893456000000000}},"domain":{"results":{"task":{"number":1,"value":"7abb62277acf221095f14761899c3c37","source":"task"},"goods":{"number":1,"value":"9bb21c312432cdb97a3ebb579942cd2e","source":"signal","writer":"dock"}},"news":1}}','361fd5f741b9',0,'acme');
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
INSERT INTO "firmloop_code_versions" VALUES('invoices','361fd5f741b9','1','operator',1798892847439695,0,NULL,'[]','["pay"]');
INSERT INTO "firmloop_code_versions" VALUES('runs','ab29695fbb7b','1','operator',1798892847439695,0,NULL,'[]','[]');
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
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"383bf027b9e9c147ba067c071dd84035"}','0b7496765f153c9e9641ba2700ac5c1374208edc70a8f97b7d895605ea1a0884');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',2,1893456000000000,2,'labelled',NULL,'{}','{"value":"fe223c2ee4a1d2bbb366c5bb6608bf5d"}','62ffd46ead6cce4cb9001afb5cb10c6befc6b8f202961e43cc67656b9b7541bb');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',3,1893456000000000,3,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"73248bb8c12c7ba2a69219ea1262254c","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~half-signed:3-73248b","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"4248b288156684312e38050f0fbea8f5","task":"383bf027b9e9c147ba067c071dd84035"},"case":"t822b33ad87c148a0~half-signed","cost":"0","exclusive":"1bfce20d6e695dd039ae62997e813973","frozen":{"now":1893456000000000},"key":"ff2d5226a5a732d1a5b48740cf799d64","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"383bf027b9e9c147ba067c071dd84035"]},"rule":"d158b239cbb379a7a805e382ee1ce9db","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"4248b288156684312e38050f0fbea8f5","arguments.task":"383bf027b9e9c147ba067c071dd84035","exclusive":"1bfce20d6e695dd039ae62997e813973","key":"ff2d5226a5a732d1a5b48740cf799d64","shown":"73248bb8c12c7ba2a69219ea1262254c"}','6406c57fa570c9d10b09552feae544f35fa111031880445ba9ab6fc77a0d8c24');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',4,1893456000000000,4,'signalled','dock','{"aside":true,"key":"74dc7c77c113e0ceae713dd77701a0b0","result":"goods","roles":["warehouse"],"version":1}','{"value":"b06640024c10952e37e7206034225fda"}','26d63d1195592a50e95dbaeb4b9ff400c1e1261b7a9aba193c1a1a368d8e3f57');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',5,1893456000000000,3,'approved','lea','{"answer":"094fb22b748b5fe511fc8b9d051db753","parts":[0],"request":"t822b33ad87c148a0~half-signed:3-73248b","roles":["legal"],"tool":"pay"}','{}','95fe2eb83395d01bf65111d7ccb3cde4c8b3b2a8447346b351c2a6dd0863f161');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',6,1893456000000000,3,'stage_opened',NULL,'{"request":"t822b33ad87c148a0~half-signed:3-73248b","stage":1}','{}','0ddc3cd854119013b606990dc4aeb247aafa363b712c467ab4ab28fb27c28b9a');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~half-signed',7,1893456000000000,7,'commented','lea','{}','{"text":"bb984417cdb55425f726ff773ed03871"}','5ad38d4d014e3aa64ba57ce2c8ea9d4d68ee1aa6f1f8114eeec08423fde914e5');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"98b0ca920cb11a3949f26a98a761d3ea"}','3b24b105bbdc7acfc4c9761e27614f620084296f528774c55845635e5e9c8aa9');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',2,1893456000000000,2,'labelled',NULL,'{}','{"value":"80317f24f3f3fd318b6e7d6db7fd01d6"}','a76cb0b6d188db1e3e853126c638e1677c9b80f7a2418a05d2b0386f3c318796');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',3,1893456000000000,3,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"9a36767ea47958c341413c3cd00183e6","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~no-goods:3-9a3676","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"1ed9f2636fab68027468a8f612af3d0f","task":"98b0ca920cb11a3949f26a98a761d3ea"},"case":"t822b33ad87c148a0~no-goods","cost":"0","exclusive":"cd01593fb29aa88bf232e878680d554e","frozen":{"now":1893456000000000},"key":"ee3527ef1682395c9d8567cf68eec441","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"98b0ca920cb11a3949f26a98a761d3ea"]},"rule":"62e3f8f8c74e8f9bfc1c9d4ccee790f0","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"1ed9f2636fab68027468a8f612af3d0f","arguments.task":"98b0ca920cb11a3949f26a98a761d3ea","exclusive":"cd01593fb29aa88bf232e878680d554e","key":"ee3527ef1682395c9d8567cf68eec441","shown":"9a36767ea47958c341413c3cd00183e6"}','e065f3d30d6ebc7c26de623a810b058d89d5f2ed00cbb2d6236ae996c88c8a31');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',4,1893456000000000,3,'approved','lea','{"answer":"758fcfca0e7f74c1c305007a3b8d23a0","parts":[0],"request":"t822b33ad87c148a0~no-goods:3-9a3676","roles":["legal"],"tool":"pay"}','{}','112f7f4d3d82be16fdde5381856d184383f634b3ab1c8fdba785bf772a4ba2d0');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',5,1893456000000000,3,'stage_opened',NULL,'{"request":"t822b33ad87c148a0~no-goods:3-9a3676","stage":1}','{}','5f2ed3b4ab2f80f1d24bb092672bb1816ba7eeb5b74f0632f5af29b3355b5249');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',6,1893456000000000,3,'approved','bo','{"answer":"758fcfca0e7f74c1c305007a3b8d23a0","parts":[1],"request":"t822b33ad87c148a0~no-goods:3-9a3676","roles":["finance"],"tool":"pay"}','{}','387e138b880e6379580a311c5a2f9147736377b4934ba60dfb16514a89cae1f3');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~no-goods',7,1893456000000000,7,'waiting',NULL,'{"awaited":[{"kind":"signal","name":"goods","role":"warehouse","until":1896048000000000}],"decided":{"kind":"wait"},"until":1896048000000000}','{"reason":"c5bdd0e1449e396b1e89428e24962d87"}','a66a45a278ce05b20ef562f36a966aeba55d2bcd7df6d30123ddcea9a9642a09');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"f12d0fcf6f9bc40f85a7eeb3209d50b2"}','19bb95987c13b5ab9f8af9a07988e1b3f84ed487fa7c4cd858f8d4d874798cb2');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',2,1893456000000000,2,'labelled',NULL,'{}','{"value":"659b4b6306ae3fc619afda9b52847164"}','3a43e20c66cc73d9f500f41c805eb9a87d473fe5fb59050c050f87d0ab215728');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',3,1893456000000000,3,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"a4bc7bf61b828141b76445e3da351dc6","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~not-due:3-a4bc7b","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"97d58e0ca657b2d2a032c00017eab47f","task":"f12d0fcf6f9bc40f85a7eeb3209d50b2"},"case":"t822b33ad87c148a0~not-due","cost":"0","exclusive":"26cb085362aebd538cedb3da91982fe0","frozen":{"now":1893456000000000},"key":"4485e72c4443a02b9857e0530485e3a6","not_before":1893715200000000,"policy":"1","result":"receipt","results":{"task":[1,"f12d0fcf6f9bc40f85a7eeb3209d50b2"]},"rule":"fef2e8d76f16d8720e6e7f45fdee0328","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"97d58e0ca657b2d2a032c00017eab47f","arguments.task":"f12d0fcf6f9bc40f85a7eeb3209d50b2","exclusive":"26cb085362aebd538cedb3da91982fe0","key":"4485e72c4443a02b9857e0530485e3a6","shown":"a4bc7bf61b828141b76445e3da351dc6"}','3cd4b4941dc6532c1021a5facb7dc996ae30754610522a20f5d872b7d49a4e15');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',4,1893456000000000,4,'signalled','dock','{"aside":true,"key":"0f9e6c569a51d6c0aeb779d4a842734f","result":"goods","roles":["warehouse"],"version":1}','{"value":"f40d34166f3b628d799a59eba6884f01"}','67c6c06a65570c386d7f04d47472a45a6bc40fd34e4a7de906d324125f74dac8');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',5,1893456000000000,3,'approved','lea','{"answer":"4df20731e3dae31ab6faeeaef3df54df","parts":[0],"request":"t822b33ad87c148a0~not-due:3-a4bc7b","roles":["legal"],"tool":"pay"}','{}','9fdaf954756848d315b0bec254ad2ba859e8c9a028e0a62e5e39e02df4a0e456');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',6,1893456000000000,3,'stage_opened',NULL,'{"request":"t822b33ad87c148a0~not-due:3-a4bc7b","stage":1}','{}','3e497ddde2af0a92487f911bfda09ef0385aace4ea3fc355be229c35e97a333f');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',7,1893456000000000,3,'approved','bo','{"answer":"4df20731e3dae31ab6faeeaef3df54df","parts":[1],"request":"t822b33ad87c148a0~not-due:3-a4bc7b","roles":["finance"],"tool":"pay"}','{}','256332d6149bfd928ca8a0e929e326822e11f2e8ab7cd47b8f4476870108d985');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~not-due',8,1893456000000000,8,'waiting',NULL,'{"awaited":[{"kind":"time","name":"pay","until":1893715200000000}],"decided":{"kind":"wait"},"until":1893715200000000}','{"reason":"6b0b6d71847cd4159d551abad4fa8680"}','6199c11eefcd3e4e5ec43e97e49a6b36beded604bc63cc7807af3517b832aace');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"100dffdacb2dcae607cf38b733d77851"}','e00df08b3c4be23f0392b9d64dda718adf7e6f125113383b63e441a8de391586');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',2,1893456000000000,2,'labelled',NULL,'{}','{"value":"708560ff4fe69084a0b794feffc4dd42"}','3dfb4dddb9291ab0190674e214ee0e8f15a6364ff744c9849d92dc074e47c6ad');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',3,1893456000000000,3,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"88c15c5ad09c4e77772d593b33aa773c","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~pending:3-88c15c","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"83955f2b885ea037a295e4da31693771","task":"100dffdacb2dcae607cf38b733d77851"},"case":"t822b33ad87c148a0~pending","cost":"0","exclusive":"2308a2ff291c5df8810cc0934664d864","frozen":{"now":1893456000000000},"key":"973c163fc2fccc7021fb5591caec073a","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"100dffdacb2dcae607cf38b733d77851"]},"rule":"acfa763c3235c9cad574b8dcc446618f","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"83955f2b885ea037a295e4da31693771","arguments.task":"100dffdacb2dcae607cf38b733d77851","exclusive":"2308a2ff291c5df8810cc0934664d864","key":"973c163fc2fccc7021fb5591caec073a","shown":"88c15c5ad09c4e77772d593b33aa773c"}','9a860379dc395ffa378b9b9dbd62d3acb83c602d56b8d7eddac71915e9aa5b75');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',4,1893456000000000,4,'signalled','dock','{"aside":true,"key":"8c64202f3ad3ff06c5ef3e23db1b2ae1","result":"goods","roles":["warehouse"],"version":1}','{"value":"07f7f6faf2e3185a3547ca67126fa1e5"}','cfffbfaf954cdae754826bbb91f286c5a5ce2cf72044d94f17a2902f56d00289');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',5,1893456000000000,3,'approved','lea','{"answer":"c1c123b17919745f4bab6e0e1aa99258","parts":[0],"request":"t822b33ad87c148a0~pending:3-88c15c","roles":["legal"],"tool":"pay"}','{}','5974caa056f4c5a2fc5656e154b6ed3b73246060b7c4a8e9d003c698dfd87e12');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',6,1893456000000000,3,'stage_opened',NULL,'{"request":"t822b33ad87c148a0~pending:3-88c15c","stage":1}','{}','7397e4366ff9112d7ec342fae1b7db4a9626be22c5766de837fbfd960c14d080');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',7,1893456000000000,3,'approved','bo','{"answer":"c1c123b17919745f4bab6e0e1aa99258","parts":[1],"request":"t822b33ad87c148a0~pending:3-88c15c","roles":["finance"],"tool":"pay"}','{}','9c6bd6dc2a2291754d0a8992672ad4fa7c14201e6c6b29c7402d3d926255515e');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',8,1893456000000000,8,'key_held',NULL,'{"tool":"pay"}','{"exclusive":"2308a2ff291c5df8810cc0934664d864"}','1d23f0ad68f83ddc51fd37132299b31c90087b2c88059ca1df6b42a64b3aab3f');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',9,1893456000000000,9,'effect_claimed',NULL,'{"decided":{"kind":"call_tool","subject":"pay"},"nonce":"a7a1d23d81f2","request":"t822b33ad87c148a0~pending:3-88c15c","reread":[],"terms":{"confirmed_by":"bank","settle":300000000},"tool":"pay","until":1893456060000000}','{"arguments.case_id":"83955f2b885ea037a295e4da31693771","arguments.task":"100dffdacb2dcae607cf38b733d77851","key":"973c163fc2fccc7021fb5591caec073a"}','322534289c4e1dcedf1b29a4fa5505d47eab71060899e6a67dfab07a15ab677c');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',10,1893456000000000,9,'effect_pending',NULL,'{"claim":9,"confirmed_by":"bank","expires_at":1894060800000000,"tool":"pay"}','{"key":"973c163fc2fccc7021fb5591caec073a","reference":"b72d0d5f3da47e7b56bf70d4754e219c"}','ef7b608b670e15b35b558e7c377fd931e2dc1b370a8291fb4a2373e76e0508cf');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~pending',11,1893456000000000,11,'waiting',NULL,'{"awaited":[{"kind":"confirmation","name":"pay","role":"bank","until":1894060800000000}],"decided":{"kind":"wait"},"until":1894060800000000}','{"reason":"552ee72cf2c16cf9fd8caf90cb745ed1"}','1b45d80593dbe96eec7bba02eff642138b04dd5a6936c7212fadda468601cf2b');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"bf683aad01e8d7fdba7e204dcc81a93a"}','c59e6b48d63b9fb8d671583c16df5a477e0cb9d0d2aa3ac7a6a2324cffaa1c12');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',2,1893456000000000,2,'labelled',NULL,'{}','{"value":"fb39d6ad2b7585835e419fda1d7d364e"}','72c656fb98245d5c73aa0fce209805c3d38afd70d3561c417bc7cfd6ffcf4eb5');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',3,1893456000000000,3,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"c1756b87920dc141eeb7c7f3ea544d9d","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~queued:3-c1756b","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"82126253da0e4d88e0597f8958a09829","task":"bf683aad01e8d7fdba7e204dcc81a93a"},"case":"t822b33ad87c148a0~queued","cost":"0","exclusive":"957711aeb31e35a23dc849eed7edc7b6","frozen":{"now":1893456000000000},"key":"8e15c9e75d95dcd6b6faf65355e69f33","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"bf683aad01e8d7fdba7e204dcc81a93a"]},"rule":"89bf9b0c4b55bedd052e3a72260fe27d","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"82126253da0e4d88e0597f8958a09829","arguments.task":"bf683aad01e8d7fdba7e204dcc81a93a","exclusive":"957711aeb31e35a23dc849eed7edc7b6","key":"8e15c9e75d95dcd6b6faf65355e69f33","shown":"c1756b87920dc141eeb7c7f3ea544d9d"}','68e03c5ca9b5f56eb275ab56d5e05ade6c9e6a12f2895d77716e77b3378e56cd');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',4,1893456000000000,4,'signalled','dock','{"aside":true,"key":"63441a369d3a1ef159c4e4f100858724","result":"goods","roles":["warehouse"],"version":1}','{"value":"f7dbf9e95081c24d2fba4b078118b400"}','d9cc7d3dcd0bdaa7094e8fa50220872d16214670e38da677c9f82e001e9a8918');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',5,1893456000000000,3,'approved','lea','{"answer":"e92e95cdac5b718ba36250765af63783","parts":[0],"request":"t822b33ad87c148a0~queued:3-c1756b","roles":["legal"],"tool":"pay"}','{}','38ad4b1946cc4e1bcc06595aed8b5d1f86204863353210d6f269ee2c0ce294f3');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',6,1893456000000000,3,'stage_opened',NULL,'{"request":"t822b33ad87c148a0~queued:3-c1756b","stage":1}','{}','578c823435d204998cb904ef0e47cbd296586c2cf2d8175ab105beb11f165a21');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',7,1893456000000000,3,'approved','bo','{"answer":"e92e95cdac5b718ba36250765af63783","parts":[1],"request":"t822b33ad87c148a0~queued:3-c1756b","roles":["finance"],"tool":"pay"}','{}','4c6eba3195a6606f9379ac9faef006cdc9c019b58b10bbb4f23cf864aa80de4d');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~queued',8,1893456000000000,8,'waiting',NULL,'{"awaited":[{"kind":"exclusive","name":"pay"}]}','{"reason":"fe8954d5a2085c9ee67037a62489e4e1"}','1f76d438b4d94e3499c47d278b93545302b25dd14a3c7d963703cb7c051c6357');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run',1,1893456000000000,1,'started','ann','{"code":"ab29695fbb7b","domain":"runs","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"f74ba760348377516b197607c128d772"}','95470ba50efda7824f8aa65ae0d7be3ca5c0e2fd1a399e6c087b3d1e58b4d3cc');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run',2,1893456000000000,2,'children_listed',NULL,'{"concurrency":10,"decided":{"kind":"call_tool","subject":"split"},"domain":"invoices","inputs":{"task":1},"result":"invoices","sources":["task"],"tool":"split","total":2}','{"tasks":"7507fed167e0511a7c588534588ea9f2"}','ad228c12ad8d3787a5c7e57ef2e67f94bac43c6c0e56f0d1d62d387a65455142');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run',3,1893456000000000,3,'children_started',NULL,'{"result":"invoices","tool":"split","up_to":2}','{}','3228103fcaa4f127e5899793ec50fb2e07a7c8b7411c361e6beb35cfb87eeaf2');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.refused',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","parent":{"case":"t822b33ad87c148a0~run","concurrency":10,"domains":["runs"],"position":1,"result":"invoices"},"policy":"1","tenant":"acme"}','{"task":"1022eb989291b6625bd1717ad294c8c5"}','f8ebbe6d2217c6df8497abb62cd8f1e6ff5f70e2c5c44c28a108c5eea31e0733');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.refused',2,1893456000000000,2,'waiting',NULL,'{"awaited":[{"kind":"turn","name":"invoices"}]}','{"reason":"73d2ff7c7b5889f57ac83356d9a6bc5d"}','382c1463e80797591879975c4edce49915028eaf91dbb203cac583729f1b6c7a');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.open',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","parent":{"case":"t822b33ad87c148a0~run","concurrency":10,"domains":["runs"],"position":2,"result":"invoices"},"policy":"1","tenant":"acme"}','{"task":"232d4aef73c0ab790d082bfe85eec5b4"}','83a8f11aa2e2cf33fa39f1ef39ed10d267ce71589fd176bf681454f393b228c1');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.open',2,1893456000000000,2,'waiting',NULL,'{"awaited":[{"kind":"turn","name":"invoices"}]}','{"reason":"1087f15b90b5962c042e4fd5e4ca92e6"}','6b14a40b000ad43409227bf60e3730de5bb8eb1388abc35b8cef00e0188bbc6b');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run',4,1893456000000000,4,'waiting',NULL,'{"awaited":[{"kind":"children","name":"invoices"}],"decided":{"kind":"wait"}}','{"reason":"95ed4dc3f77dce2c6a2e7d3bef232c2e"}','a2133df1ed5dff274fd22354250bd84b8cc23302f44d7ec6816e4ab5c11e5ed1');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.refused',3,1893456000000000,3,'labelled',NULL,'{}','{"value":"ede5191390db2963b92d31e6a0025350"}','b3e83aeae5cc9370098e4d6e575383d84547410475d855097a5f7ef351369784');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.refused',4,1893456000000000,4,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"4a7da3fd112dc217830e38f81cd2a457","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~run/~invoices.refused:4-4a7da3","seq":4,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"b14cdb3c5d7ceb36e8cc48006e6db40f","task":"1022eb989291b6625bd1717ad294c8c5"},"case":"t822b33ad87c148a0~run/~invoices.refused","cost":"0","exclusive":"e39c250e3e6f356bc61bd2dcaf95bdf5","frozen":{"now":1893456000000000},"key":"4571eb0f1f4aa1e3ee7936c331759166","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"1022eb989291b6625bd1717ad294c8c5"]},"rule":"785cff183513c0f3cd79d88fdbdfa45f","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"b14cdb3c5d7ceb36e8cc48006e6db40f","arguments.task":"1022eb989291b6625bd1717ad294c8c5","exclusive":"e39c250e3e6f356bc61bd2dcaf95bdf5","key":"4571eb0f1f4aa1e3ee7936c331759166","shown":"4a7da3fd112dc217830e38f81cd2a457"}','2661e6c07188424ebea27f775eb329ffe0a3ae12c6b08043ae90995170ffc005');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.open',3,1893456000000000,3,'labelled',NULL,'{}','{"value":"bd98f9fe17f677b7a9b5e15356464e1d"}','c318f7487ef3be992245639f2f6eacd4a1a00ecbfc2a8b4f0194ffe4ab92d2b2');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.open',4,1893456000000000,4,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"f4e834f9639cb16532995c2c1e0f5e1e","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~run/~invoices.open:4-f4e834","seq":4,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"1085ae7eae880555aec44c7e0414dacc","task":"232d4aef73c0ab790d082bfe85eec5b4"},"case":"t822b33ad87c148a0~run/~invoices.open","cost":"0","exclusive":"1b952e06a861ae65ac73ef03f9c2248d","frozen":{"now":1893456000000000},"key":"2596545cd671f0a501b50321e3364a1a","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"232d4aef73c0ab790d082bfe85eec5b4"]},"rule":"3d54350fcd74627b1932d50cf2227801","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"1085ae7eae880555aec44c7e0414dacc","arguments.task":"232d4aef73c0ab790d082bfe85eec5b4","exclusive":"1b952e06a861ae65ac73ef03f9c2248d","key":"2596545cd671f0a501b50321e3364a1a","shown":"f4e834f9639cb16532995c2c1e0f5e1e"}','e0a6941bff7ff0f083678fbcac406d6f2179b7aa654b6b2f68ca48546639801d');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.refused',5,1893456000000000,4,'rejected','lea','{"answer":"9ec9460d645daca7ae33fc8963459da4","fate":"rejected","request":"t822b33ad87c148a0~run/~invoices.refused:4-4a7da3","roles":["legal"]}','{"reason":"1630f7a539dad86dea1078db3c597725"}','4d7591ee0f2f07f7ef0ec48c5137ee28df3a05c78418068ce352e7a0d6c88c8c');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~run/~invoices.refused',6,1893456000000000,6,'case_rejected',NULL,'{"cause":"stuck","decided":{"detail":"stuck","kind":"fail"}}','{"reason":"7b7599ed57463049d41f660e4fd509e6"}','5bcc71021f757a30aae76f3e1b4c406d892be29fb461d4e2d9115ae9fd57ce13');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',1,1893456000000000,1,'started','ann','{"code":"361fd5f741b9","domain":"invoices","format":2,"operators":"operator","policy":"1","tenant":"acme"}','{"task":"7abb62277acf221095f14761899c3c37"}','9b4ffd793ebd5faaaa811b29a3288d6872f68387381d7a0a3d22b30611e107ee');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',2,1893456000000000,2,'labelled',NULL,'{}','{"value":"bf7658ea694141f27324bed91a31feda"}','a2394cb40b9181558e9a42d50f67b633bec5b97884f541bb99b9bbd7f0cca1ed');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',3,1893456000000000,3,'requested',NULL,'{"audience":{"excluded":["ann"],"roles":["legal"]},"body":"a6414059ce92b2f9359fe327066a3878","decided":{"kind":"request_approval","subject":"pay"},"expires_at":1894060800000000,"opened_at":1893456000000000,"parts":[{"audience":{"excluded":["ann"],"roles":["legal"]},"quorum":1},{"audience":{"excluded":["ann"],"roles":["finance"]},"quorum":1,"stage":1}],"purpose":"approve","quorum":2,"reminders":[1894000320000000],"request":"t822b33ad87c148a0~suspended:3-a64140","seq":3,"since":1893456000000000,"snapshot":{"arguments":{"case_id":"c9ed9a09211b1b1d606af3eb2388a6ce","task":"7abb62277acf221095f14761899c3c37"},"case":"t822b33ad87c148a0~suspended","cost":"0","exclusive":"f72a6852e508760752982e5b000fde2a","frozen":{"now":1893456000000000},"key":"01c120cf8678ec38294f25f37ff5284a","not_before":1893456000000000,"policy":"1","result":"receipt","results":{"task":[1,"7abb62277acf221095f14761899c3c37"]},"rule":"fda1ed9e49dc4d7d6cea3d40f151bb7f","tool":"pay","validation":"47a01a2d1352adb8773eee89173e90ba","waits_for":["goods"]},"subject":"pay","type":"CONFIRM"}','{"arguments.case_id":"c9ed9a09211b1b1d606af3eb2388a6ce","arguments.task":"7abb62277acf221095f14761899c3c37","exclusive":"f72a6852e508760752982e5b000fde2a","key":"01c120cf8678ec38294f25f37ff5284a","shown":"a6414059ce92b2f9359fe327066a3878"}','91cf51582c19e5ae63c1d10edff98fb0365498b2ca71db5dd9367ceb0351c931');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',4,1893456000000000,4,'signalled','dock','{"aside":true,"key":"a9ccbffbcbd16719d4387a3d9e9aa3b2","result":"goods","roles":["warehouse"],"version":1}','{"value":"9bb21c312432cdb97a3ebb579942cd2e"}','8f253f1dc3a21babcdcb516d7519688444c8c6e6af6151cbce1395a3d17f3670');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',5,1893456000000000,3,'approved','lea','{"answer":"80d85d4270d860322c06feffdc974766","parts":[0],"request":"t822b33ad87c148a0~suspended:3-a64140","roles":["legal"],"tool":"pay"}','{}','9f8643ba9493ab42bcd6a4bd7d6eed4d252d9145a74303938eca1885e051c2b0');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',6,1893456000000000,3,'stage_opened',NULL,'{"request":"t822b33ad87c148a0~suspended:3-a64140","stage":1}','{}','b2cfff2339924fbb9c4c11241c7fd1cf1218d4d7374096754802bfc4ae39b29b');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',7,1893456000000000,3,'approved','bo','{"answer":"80d85d4270d860322c06feffdc974766","parts":[1],"request":"t822b33ad87c148a0~suspended:3-a64140","roles":["finance"],"tool":"pay"}','{}','e2180269e7d1a2e5905fdad915f64d4a63662272a5515c035503f20eb6ca0ddc');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',8,1893456000000000,8,'key_held',NULL,'{"tool":"pay"}','{"exclusive":"f72a6852e508760752982e5b000fde2a"}','f4a5d3b4e9ac0ce5d1ed5517a41b6b9844c0a3d6b336582aaee90e4c7f1ad4d5');
INSERT INTO "firmloop_events" VALUES('t822b33ad87c148a0~suspended',9,1893456000000000,9,'waiting',NULL,'{"awaited":[{"kind":"suspension","name":"pay","role":"operator"}],"decided":{"kind":"wait"}}','{"reason":"8070887f6e0186fb398b0869ff389dc2"}','15174b0a9469327d74be50a7880471b98788a15348c9ed12f6a0974b47c4b897');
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
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','1bfce20d6e695dd039ae62997e813973',X'2268616C662D7369676E656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','fe223c2ee4a1d2bbb366c5bb6608bf5d',X'7B226C6162656C73223A7B226F72646572223A2268616C662D7369676E6564227D2C227469746C65223A22496E766F69636520666F722068616C662D7369676E6564227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','383bf027b9e9c147ba067c071dd84035',X'7B22647565223A22323033302D30312D3031222C226F72646572223A2268616C662D7369676E6564227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','ff2d5226a5a732d1a5b48740cf799d64',X'223135343435373636333537353132326336623863303833363334383166313265306332306461363622');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','73248bb8c12c7ba2a69219ea1262254c',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','4248b288156684312e38050f0fbea8f5',X'2274383232623333616438376331343861307E68616C662D7369676E656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','b06640024c10952e37e7206034225fda',X'74727565');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~half-signed','bb984417cdb55425f726ff773ed03871',X'2254686520636F6E74726163742069732066696E652E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','9a36767ea47958c341413c3cd00183e6',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','ee3527ef1682395c9d8567cf68eec441',X'226366626564663735663861646433663234663863393737666134636132323833366266363662356222');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','80317f24f3f3fd318b6e7d6db7fd01d6',X'7B226C6162656C73223A7B226F72646572223A226E6F2D676F6F6473227D2C227469746C65223A22496E766F69636520666F72206E6F2D676F6F6473227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','cd01593fb29aa88bf232e878680d554e',X'226E6F2D676F6F647322');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','1ed9f2636fab68027468a8f612af3d0f',X'2274383232623333616438376331343861307E6E6F2D676F6F647322');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','98b0ca920cb11a3949f26a98a761d3ea',X'7B22647565223A22323033302D30312D3031222C226F72646572223A226E6F2D676F6F6473227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~no-goods','c5bdd0e1449e396b1e89428e24962d87',X'2270617920697320617070726F7665642C20616E6420776169747320666F7220746865207369676E616C20676F6F64732066726F6D2074686520726F6C65202777617265686F757365272E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','4485e72c4443a02b9857e0530485e3a6',X'223435633937633339616230646666626131303338633934343433313539653536356536646463656522');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','a4bc7bf61b828141b76445e3da351dc6',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','26cb085362aebd538cedb3da91982fe0',X'226E6F742D64756522');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','f12d0fcf6f9bc40f85a7eeb3209d50b2',X'7B22647565223A22323033302D30312D3034222C226F72646572223A226E6F742D647565227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','659b4b6306ae3fc619afda9b52847164',X'7B226C6162656C73223A7B226F72646572223A226E6F742D647565227D2C227469746C65223A22496E766F69636520666F72206E6F742D647565227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','97d58e0ca657b2d2a032c00017eab47f',X'2274383232623333616438376331343861307E6E6F742D64756522');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','f40d34166f3b628d799a59eba6884f01',X'74727565');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~not-due','6b0b6d71847cd4159d551abad4fa8680',X'2270617920697320617070726F7665642C20616E6420776169747320666F7220323033302D30312D30342030303A30303A3030205554432E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','973c163fc2fccc7021fb5591caec073a',X'223261653637613164316138356130306661623266663730653134643437653631656636633137396622');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','88c15c5ad09c4e77772d593b33aa773c',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','708560ff4fe69084a0b794feffc4dd42',X'7B226C6162656C73223A7B226F72646572223A2270656E64696E67227D2C227469746C65223A22496E766F69636520666F722070656E64696E67227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','2308a2ff291c5df8810cc0934664d864',X'2270656E64696E6722');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','83955f2b885ea037a295e4da31693771',X'2274383232623333616438376331343861307E70656E64696E6722');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','100dffdacb2dcae607cf38b733d77851',X'7B22647565223A22323033302D30312D3031222C226F72646572223A2270656E64696E67227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','07f7f6faf2e3185a3547ca67126fa1e5',X'74727565');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','552ee72cf2c16cf9fd8caf90cb745ed1',X'22706179207761732061636365707465642C20616E6420776169747320666F722074686520726F6C65202762616E6B2720746F20636F6E6669726D2069742E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~pending','b72d0d5f3da47e7b56bf70d4754e219c',X'227472616E736665722D74383232623333616438376331343861307E70656E64696E6722');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','fb39d6ad2b7585835e419fda1d7d364e',X'7B226C6162656C73223A7B226F72646572223A2270656E64696E67227D2C227469746C65223A22496E766F69636520666F722070656E64696E67227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','bf683aad01e8d7fdba7e204dcc81a93a',X'7B22647565223A22323033302D30312D3031222C226F72646572223A2270656E64696E67227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','8e15c9e75d95dcd6b6faf65355e69f33',X'223165623138383565336431386334613137303536323732356564666237353830623033666530656322');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','82126253da0e4d88e0597f8958a09829',X'2274383232623333616438376331343861307E71756575656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','c1756b87920dc141eeb7c7f3ea544d9d',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','957711aeb31e35a23dc849eed7edc7b6',X'2270656E64696E6722');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','f7dbf9e95081c24d2fba4b078118b400',X'74727565');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~queued','fe8954d5a2085c9ee67037a62489e4e1',X'2270617920697320617070726F7665642C20616E6420776169747320666F7220616E6F746865722063617365207468617420686173207468652073616D65206578636C7573697665206B65792E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run','f74ba760348377516b197607c128d772',X'5B2272656675736564222C226F70656E225D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run','7507fed167e0511a7c588534588ea9f2',X'5B5B2272656675736564222C7B22647565223A22323033302D30312D3031222C226F72646572223A2272656675736564227D5D2C5B226F70656E222C7B22647565223A22323033302D30312D3031222C226F72646572223A226F70656E227D5D5D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','73d2ff7c7b5889f57ac83356d9a6bc5d',X'22497420776169747320697473207475726E3A2069747320706172656E742072756E73203130206F6620697473206368696C6472656E206174206F6E63652E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','1022eb989291b6625bd1717ad294c8c5',X'7B22647565223A22323033302D30312D3031222C226F72646572223A2272656675736564227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','1087f15b90b5962c042e4fd5e4ca92e6',X'22497420776169747320697473207475726E3A2069747320706172656E742072756E73203130206F6620697473206368696C6472656E206174206F6E63652E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','232d4aef73c0ab790d082bfe85eec5b4',X'7B22647565223A22323033302D30312D3031222C226F72646572223A226F70656E227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run','95ed4dc3f77dce2c6a2e7d3bef232c2e',X'22497420776169747320666F7220746865203220636173657320696E20696E766F6963657320746F20656E642E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','ede5191390db2963b92d31e6a0025350',X'7B226C6162656C73223A7B226F72646572223A2272656675736564227D2C227469746C65223A22496E766F69636520666F722072656675736564227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','e39c250e3e6f356bc61bd2dcaf95bdf5',X'227265667573656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','4571eb0f1f4aa1e3ee7936c331759166',X'223361373262666633643038356137653337346163386338356561313132643935643638396334333122');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','4a7da3fd112dc217830e38f81cd2a457',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','b14cdb3c5d7ceb36e8cc48006e6db40f',X'2274383232623333616438376331343861307E72756E2F7E696E766F696365732E7265667573656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','bd98f9fe17f677b7a9b5e15356464e1d',X'7B226C6162656C73223A7B226F72646572223A226F70656E227D2C227469746C65223A22496E766F69636520666F72206F70656E227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','f4e834f9639cb16532995c2c1e0f5e1e',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','1085ae7eae880555aec44c7e0414dacc',X'2274383232623333616438376331343861307E72756E2F7E696E766F696365732E6F70656E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','1b952e06a861ae65ac73ef03f9c2248d',X'226F70656E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.open','2596545cd671f0a501b50321e3364a1a',X'223038386132383138356366383134326465353438633866636630653630663530633933396365666122');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','7b7599ed57463049d41f660e4fd509e6',X'2254686520636173652063616E6E6F7420676F206F6E3A20706179207761732072656A65637465643A204E6F20636F6E74726163742E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~run/~invoices.refused','1630f7a539dad86dea1078db3c597725',X'224E6F20636F6E74726163742E22');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','f72a6852e508760752982e5b000fde2a',X'2273757370656E64656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','7abb62277acf221095f14761899c3c37',X'7B22647565223A22323033302D30312D3031222C226F72646572223A2273757370656E646564227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','bf7658ea694141f27324bed91a31feda',X'7B226C6162656C73223A7B226F72646572223A2273757370656E646564227D2C227469746C65223A22496E766F69636520666F722073757370656E646564227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','c9ed9a09211b1b1d606af3eb2388a6ce',X'2274383232623333616438376331343861307E73757370656E64656422');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','01c120cf8678ec38294f25f37ff5284a',X'223039343763643434663966666662666163363464613334356230383066323834643238373535303222');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','a6414059ce92b2f9359fe327066a3878',X'7B2270726F6D7074223A2252756E207061793F222C22746172676574223A2272656365697074227D');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','9bb21c312432cdb97a3ebb579942cd2e',X'74727565');
INSERT INTO "firmloop_payloads" VALUES('t822b33ad87c148a0~suspended','8070887f6e0186fb398b0869ff389dc2',X'227061792069732073757370656E646564206279206F6C67613A205468652062616E6B206973206368616E67696E67206974732073797374656D732E22');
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
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run/~invoices.refused','t822b33ad87c148a0~role:finance',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run/~invoices.refused','t822b33ad87c148a0~role:legal',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run/~invoices.open','t822b33ad87c148a0~role:finance',1893456000000000);
INSERT INTO "firmloop_readers" VALUES('t822b33ad87c148a0~run/~invoices.open','t822b33ad87c148a0~role:legal',1893456000000000);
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
INSERT INTO "firmloop_references" VALUES('t822b33ad87c148a0~pending','07398d31481bd18988a6e288c3d5f87a','bank');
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
CREATE TABLE firmloop_store (id TEXT NOT NULL, version INTEGER NOT NULL);
INSERT INTO "firmloop_store" VALUES('d324c7e45cdaada54143682995bae9a6',2);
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
INSERT INTO "firmloop_suspensions" VALUES('965ecf8dc8e7c9fd','acme','invoices','','operator','olga','The bank is changing its systems.',1893456000000000,NULL,NULL);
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
