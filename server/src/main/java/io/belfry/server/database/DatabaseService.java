package io.belfry.server.database;

import io.belfry.database.Connector;
import io.belfry.database.Database;
import io.belfry.server.config.ValueParser;
import io.belfry.server.host.LocalNode;
import io.belfry.server.role.ProblemReporter;
import io.belfry.server.role.Service;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** The process's database, as status and on-call see it. Readiness never depends on it. */
public final class DatabaseService implements Service {
  private final Connector connector;
  private final Database database;
  private final boolean needed;

  /** Unless it is needed from the start, the database is opened by its first use. */
  public DatabaseService(
      DatabaseConfig config, LocalNode node, boolean needed, ProblemReporter problems) {
    this.needed = needed;
    connector = config.connector(node);
    database = new Database(connector);
    problems.watch("database", config.alertAfter(), this::problem);
  }

  public Database database() {
    return database;
  }

  private Optional<String> problem() {
    return database.trouble().filter(reason -> connector.expected());
  }

  @Override
  public void listening() {
    if (needed) {
      database.open();
    }
  }

  @Override
  public List<String> waitingFor() {
    return List.of();
  }

  @Override
  public void describe(ObjectNode status) {
    ObjectNode fields =
        status
            .putObject("database")
            .put("type", ValueParser.spelling(database.dialect()))
            .put("shared", database.shared())
            .put("state", ValueParser.spelling(database.state()));
    database.trouble().ifPresent(reason -> fields.put("error", reason));
  }

  @Override
  public void close() {
    database.close();
  }
}
