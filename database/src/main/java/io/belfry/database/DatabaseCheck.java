package io.belfry.database;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/** Tries a database for {@code belfry check}. It creates and changes nothing. */
public final class DatabaseCheck {
  private DatabaseCheck() {}

  /**
   * Blocks, and returns what it found.
   *
   * @throws DatabaseUnavailableException if a server could not use it
   */
  public static String run(Connector connector) {
    return run(connector, Schema.CURRENT);
  }

  static String run(Connector connector, Schema schema) {
    try {
      if (!(connector instanceof SqliteFile file)) {
        DataSource source = connector.dataSource(ConnectionPool.SOCKET_TIMEOUT);
        return connector + ", " + inspect(connector, source, schema);
      }
      requireWritable(file.path());
      return Files.exists(file.path())
          ? file.path() + ", " + inspect(file, file.existing(), schema)
          : "SQLite; serve will create " + file.path();
    } catch (SQLException | IOException e) {
      throw SqlFailure.of(e, connector.dialect()).toException(connector, e);
    }
  }

  private static void requireWritable(Path file) throws IOException {
    Path nearest = file;
    while (!Files.exists(nearest) && nearest.getParent() != null) {
      nearest = nearest.getParent();
    }
    if (!Files.isWritable(nearest) || (!nearest.equals(file) && !Files.isDirectory(nearest))) {
      throw new AccessDeniedException(nearest.toString());
    }
  }

  private static String inspect(Connector connector, DataSource source, Schema schema)
      throws SQLException {
    try (Connection connection = source.getConnection()) {
      int stored = schema.storedVersion(connector, connection);
      boolean behind = stored < schema.version();
      if (connector.dialect() == Dialect.POSTGRESQL) {
        requirePostgresRights(connection, behind);
      } else if (connector.dialect() == Dialect.MYSQL && behind) {
        // Preparing a statement checks the right to run it.
        execute(connection, "PREPARE belfry_check FROM 'CREATE TABLE belfry_check (n INT)'");
      }
      DatabaseMetaData server = connection.getMetaData();
      return "%s %d.%d, schema version %d%s"
          .formatted(
              server.getDatabaseProductName(),
              server.getDatabaseMajorVersion(),
              server.getDatabaseMinorVersion(),
              stored,
              behind ? "; serve will migrate it to " + schema.version() : "");
    }
  }

  private static void requirePostgresRights(Connection connection, boolean toCreate)
      throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery(
                "SELECT current_setting('transaction_read_only')::boolean,"
                    + " has_schema_privilege(current_schema(), 'CREATE')")) {
      row.next();
      if (row.getBoolean(1)) {
        throw new SQLException("transaction_read_only is on", "25006");
      }
      if (toCreate && !row.getBoolean(2)) {
        throw new SQLException("it may not create tables", "42501");
      }
    }
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
