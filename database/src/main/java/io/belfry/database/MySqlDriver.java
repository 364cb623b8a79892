package io.belfry.database;

import com.zaxxer.hikari.util.DriverDataSource;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import javax.sql.DataSource;

/** Sets up MariaDB's driver, which serves MySQL too. */
final class MySqlDriver {
  /**
   * Without strict mode a value that is too long is cut off. The last limit frees the locks of a
   * Belfry process that froze in a transaction; the pool keeps its idle connections within it.
   */
  static final String SESSION =
      "SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', innodb_lock_wait_timeout = %d, wait_timeout = 60"
          .formatted(Connector.STATEMENT_TIMEOUT.toSeconds());

  private MySqlDriver() {}

  static DataSource dataSource(DatabaseUrl url, Duration socketTimeout) throws SQLException {
    String sslMode =
        switch (url.sslMode()) {
          case PREFER -> offersTls(url) ? "trust" : "disable";
          case REQUIRE -> "trust";
          case DISABLE, VERIFY_CA, VERIFY_FULL -> url.sslMode().spelling();
        };
    return dataSource(url, socketTimeout, sslMode);
  }

  /** The driver has no mode that falls back by itself. */
  private static boolean offersTls(DatabaseUrl url) throws SQLException {
    try {
      dataSource(url, Connector.STATEMENT_TIMEOUT, "trust").getConnection().close();
      return true;
    } catch (SQLException e) {
      if (String.valueOf(e.getMessage()).contains("ssl not enabled in the server")) {
        return false;
      }
      throw e;
    }
  }

  private static DataSource dataSource(DatabaseUrl url, Duration socketTimeout, String sslMode) {
    var options = new Properties();
    options.setProperty("database", url.name());
    options.setProperty("connectTimeout", Long.toString(Connector.STATEMENT_TIMEOUT.toMillis()));
    options.setProperty("socketTimeout", Long.toString(socketTimeout.toMillis()));
    options.setProperty("sslMode", sslMode);
    url.caFile().ifPresent(file -> options.setProperty("serverSslCert", file.toString()));
    // MySQL 8 needs this to take a password without TLS.
    options.setProperty("allowPublicKeyRetrieval", "true");
    // Or the server could ask for any file of this machine.
    options.setProperty("allowLocalInfile", "false");
    return new DriverDataSource(
        "jdbc:mariadb://%s:%d/".formatted(url.host(), url.port()),
        "org.mariadb.jdbc.Driver",
        options,
        url.user(),
        url.password());
  }
}
