package io.belfry.database;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.SqlStatements;
import org.jdbi.v3.core.statement.StatementExceptions;
import org.slf4j.LoggerFactory;

/** The connections to a database whose schema is current. Every method blocks. */
final class ConnectionPool implements AutoCloseable {
  /** Longer than a statement may take, so that it ends only a wait for a server that is gone. */
  static final Duration SOCKET_TIMEOUT = Connector.STATEMENT_TIMEOUT.plusSeconds(2);

  private final Connector connector;
  private final Schema schema;
  private final HikariDataSource connections;
  private final Jdbi jdbi;

  /** Connects, and migrates if the schema is behind. */
  ConnectionPool(Connector connector, Schema schema, int size) throws SQLException, IOException {
    this.connector = connector;
    this.schema = schema;
    DataSource source = connector.dataSource(SOCKET_TIMEOUT);
    int stored;
    try (Connection connection = source.getConnection()) {
      stored = schema.storedVersion(connector, connection);
    }
    if (stored < schema.version()) {
      schema.migrate(connector);
      LoggerFactory.getLogger(Database.class)
          .info("The database ({}) now has version {} of the schema", connector, schema.version());
    }
    connections = new HikariDataSource(configure(source, connector.dialect(), size));
    jdbi = Jdbi.create(connections);
    ColumnTypes.register(jdbi, connector.dialect());
    // Or an exception would quote the values, which are users' messages.
    jdbi.getConfig(StatementExceptions.class)
        .setMessageRendering(StatementExceptions.MessageRendering.NONE);
    if (connector.dialect() == Dialect.MYSQL) {
      jdbi.getConfig(SqlStatements.class)
          .setQueryTimeout((int) Connector.STATEMENT_TIMEOUT.toSeconds());
    }
  }

  private static HikariConfig configure(DataSource source, Dialect dialect, int size) {
    var config = new HikariConfig();
    config.setPoolName("database-pool");
    config.setDataSource(source);
    config.setMaximumPoolSize(size);
    config.setMinimumIdle(1);
    config.setInitializationFailTimeout(-1);
    config.setConnectionTimeout(Connector.STATEMENT_TIMEOUT.toMillis());
    config.setValidationTimeout(2000);
    config.setKeepaliveTime(30_000);
    if (dialect != Dialect.SQLITE) {
      config.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
      config.setConnectionInitSql(
          dialect == Dialect.MYSQL ? MySqlDriver.SESSION : PostgresDriver.SESSION);
    }
    return config;
  }

  /** False if the database was emptied, or restored from an older backup. */
  boolean schemaIsCurrent() throws SQLException {
    try (Connection connection = connections.getConnection()) {
      return schema.storedVersion(connector, connection) == schema.version();
    }
  }

  void reconnect() {
    connections.getHikariPoolMXBean().softEvictConnections();
  }

  <T> T read(Function<Handle, T> work) {
    return jdbi.withHandle(work::apply);
  }

  <T> T write(Function<Handle, T> work) {
    return connector.dialect() == Dialect.SQLITE
        ? jdbi.withHandle(handle -> writeToSqlite(handle, work))
        : jdbi.inTransaction(work::apply);
  }

  /**
   * Takes the write lock first: a transaction that has read cannot wait for it. The driver's own
   * mode for that takes the lock again after each commit, and so fails work that was committed.
   */
  private static <T> T writeToSqlite(Handle handle, Function<Handle, T> work) {
    handle.execute("BEGIN IMMEDIATE");
    try {
      T result = work.apply(handle);
      handle.execute("COMMIT");
      return result;
    } catch (RuntimeException | Error e) {
      try {
        handle.execute("ROLLBACK");
      } catch (RuntimeException alreadyUndone) {
        e.addSuppressed(alreadyUndone);
      }
      throw e;
    }
  }

  /** Also ends the work that is under way. */
  @Override
  public void close() {
    connections.close();
  }
}
