CREATE TABLE IF NOT EXISTS messages (
  owner ${name} NOT NULL PRIMARY KEY,
  body ${text},
  raw ${bytes},
  seq BIGINT,
  sent_at BIGINT
) ${table_options};

CREATE TABLE IF NOT EXISTS events (id ${serial_key}, kind ${name} NOT NULL) ${table_options};
