-- One statement, which may be repeated: MySQL cannot undo half a migration.
CREATE TABLE IF NOT EXISTS belfry_history (
  id ${name} NOT NULL PRIMARY KEY,
  family_key BIGINT NOT NULL,
  group_key BIGINT NOT NULL,
  member_key BIGINT NOT NULL,
  began BIGINT NOT NULL,
  ended BIGINT,
  version BIGINT NOT NULL,
  entry ${bytes} NOT NULL,
  INDEX belfry_history_time (began, id),
  INDEX belfry_history_family (family_key, began, id),
  INDEX belfry_history_group (group_key, began, id),
  INDEX belfry_history_member (member_key, family_key, began, id),
  INDEX belfry_history_ended (ended)
) ${table_options};
