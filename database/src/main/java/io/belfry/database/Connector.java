package io.belfry.database;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;

/** Where a database is, and how to connect to it. {@code toString} names it, with no secret. */
public sealed interface Connector permits DatabaseUrl, SqliteFile {
  /** How long one statement may run, or wait for a lock. */
  Duration STATEMENT_TIMEOUT = Duration.ofSeconds(5);

  Dialect dialect();

  /** Blocks. A connection fails once the server has been silent for the given time. */
  DataSource dataSource(Duration socketTimeout) throws SQLException, IOException;

  /** A driver's text with any password taken out. */
  default String redact(String text) {
    return text;
  }
}
