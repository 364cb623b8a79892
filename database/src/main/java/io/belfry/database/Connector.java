package io.belfry.database;

import java.io.IOException;
import java.nio.file.Files;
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

  /**
   * Whether its absence is an incident. An installation that names no database and has no disk for
   * SQLite has lost nothing, and must not be paged for ever after an upgrade.
   */
  default boolean expected() {
    return !(this instanceof SqliteFile file) || Files.exists(file.path());
  }

  /** A driver's text with any password taken out. */
  default String redact(String text) {
    return text;
  }
}
