package io.belfry.server.database;

import io.belfry.database.Connector;
import io.belfry.database.DatabaseCheck;
import io.belfry.database.DatabaseUnavailableException;
import io.belfry.database.DatabaseUrl;
import io.belfry.database.SqliteFile;
import io.belfry.server.config.KeyLocations;
import io.belfry.server.config.Section;
import io.belfry.server.host.LocalNode;
import io.belfry.server.support.CheckReport;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Optional;

/**
 * The {@code database} section.
 *
 * @param url empty for SQLite in the data directory
 * @param alertAfter how long the database may be unavailable before that is an alert
 */
public record DatabaseConfig(Optional<DatabaseUrl> url, Duration alertAfter) {
  private static final String SERVICE = "Database";

  public static DatabaseConfig read(Section root) {
    Section section = root.section("database");
    Optional<DatabaseUrl> url =
        section.optional("url", text -> DatabaseUrl.parse(text, section::resolve));
    Optional<String> password = section.optionalText("password");
    if (password.isPresent()) {
      DatabaseUrl given = url.orElseThrow(() -> section.missing("url"));
      if (!given.password().isEmpty()) {
        throw section.error("password", "is also in the url. Remove one of the two.");
      }
      url = Optional.of(given.withPassword(password.get()));
    }
    return new DatabaseConfig(url, section.positiveDuration("alert-after", Duration.ofSeconds(15)));
  }

  public void requireReadableFiles(KeyLocations locations) {
    if (!url.flatMap(DatabaseUrl::caFile).map(Files::isReadable).orElse(true)) {
      throw locations.error(
          "database.url", "has an sslrootcert that cannot be read. Name a PEM file.");
    }
  }

  Connector connector(LocalNode node) {
    return url.isPresent()
        ? url.get()
        : new SqliteFile(node.dataDir().path().resolve("database/belfry.db"));
  }

  /** The flag says whether this process would use SQLite if the configuration names no server. */
  public void check(LocalNode node, boolean usesSqlite, CheckReport report) {
    if (url.isEmpty() && !usesSqlite) {
      return;
    }
    Connector connector = connector(node);
    try {
      String found = DatabaseCheck.run(connector);
      report.attempt(SERVICE, () -> found);
    } catch (DatabaseUnavailableException e) {
      if (connector.expected()) {
        report.fail(SERVICE, e.withDetail());
      } else {
        report.warn(SERVICE, e.withDetail() + ". Alerts work without it.");
      }
    }
  }
}
