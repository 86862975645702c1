-- Empty for a case with no tenant.
ALTER TABLE firmloop_cases ADD COLUMN tenant TEXT NOT NULL DEFAULT '';

-- As JSON lists, for a process that has not loaded the domain: the roles in its readers=, and its effects' names.
ALTER TABLE firmloop_code_versions ADD COLUMN readers TEXT NOT NULL DEFAULT '[]';
ALTER TABLE firmloop_code_versions ADD COLUMN effects TEXT NOT NULL DEFAULT '[]';
