package io.belfry.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.belfry.testkit.Child;
import io.belfry.testkit.Relay;
import io.belfry.testkit.database.DatabaseServer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What also holds on a database that is a server. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ServerContract extends DatabaseContract {
  final DatabaseServer server;

  ServerContract(DatabaseServer server) {
    this.server = server;
  }

  @AfterAll
  void stopServer() {
    server.close();
  }

  static DatabaseUrl parse(String url) {
    return DatabaseUrl.parse(url, Path::of);
  }

  @Override
  DatabaseUrl create() {
    return parse(server.url(server.newDatabase()));
  }

  @Test
  void opensWhenTheServerComesAndOutlivesItsRestart() {
    Connector connector = create();
    server.stop();
    Database database = awaitState(start(connector, SECOND), Database.State.UNAVAILABLE);
    assertThatThrownBy(() -> owners(database))
        .hasCauseInstanceOf(DatabaseUnavailableException.class)
        .hasMessageContaining("it does not answer");

    server.restart();
    awaitState(database, Database.State.CONNECTED).write(sql -> insert(sql, "a")).join();
    server.stop();
    assertThatThrownBy(database.write(sql -> insert(sql, "b"))::join)
        .hasCauseInstanceOf(DatabaseUnavailableException.class);
    server.restart();

    await()
        .atMost(Child.PATIENCE)
        .ignoreExceptions()
        .until(() -> owners(database), List.of("a")::equals);
  }

  @Test
  void aFrozenServerHoldsNothingForLong() {
    try (var relay = new Relay(server.port())) {
      Database database = open(parse(server.url(server.newDatabase(), relay.port())), SECOND);

      CompletableFuture<Integer> write =
          database.write(
              sql -> {
                relay.freeze();
                return insert(sql, "a");
              });

      assertThatThrownBy(write::join).hasCauseInstanceOf(DatabaseUnavailableException.class);
      awaitState(database, Database.State.UNAVAILABLE);
      relay.mend();
      assertThat(owners(awaitState(database, Database.State.CONNECTED))).isEmpty();
    }
  }

  @Test
  void aDeadlockIsTriedAgain() {
    Database database = open(create(), SECOND);
    database.write(sql -> insert(sql, "a") + insert(sql, "b")).join();
    var locked = List.of(new CompletableFuture<Integer>(), new CompletableFuture<Integer>());
    String add = "UPDATE messages SET seq = seq + 1 WHERE owner = ?";

    List.of(0, 1).stream()
        .map(
            own ->
                database.write(
                    sql -> {
                      locked.get(own).complete(sql.execute(add, own == 0 ? "a" : "b"));
                      locked.get(1 - own).join();
                      return sql.execute(add, own == 0 ? "b" : "a");
                    }))
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(strings(database, "SELECT owner FROM messages WHERE seq = 2")).hasSize(2);
  }

  @Test
  void checkChangesNothingAndAnotherProgramsTablesAreLeftAlone() {
    DatabaseUrl url = create();
    server.sql(url.name(), "CREATE TABLE orders (n INT); INSERT INTO orders VALUES (7)");

    assertThat(DatabaseCheck.run(url, SECOND)).endsWith("version 0; serve will migrate it to 2");
    String tables =
        "SELECT table_name FROM information_schema.tables WHERE table_schema IN ('public', '%s')";
    assertThat(server.sql(url.name(), tables.formatted(url.name()))).isEqualTo("orders");

    assertThat(owners(open(url, SECOND))).isEmpty();
    assertThat(server.sql(url.name(), "SELECT n FROM orders")).isEqualTo("7");
  }

  @Test
  void eachMistakeInTheUrlIsNamedWithoutThePassword() {
    DatabaseUrl url = create();

    assertRefused(url.withPassword("hush-wrong"), "refuses this user or password");
    assertRefused(parse(server.url(url.name()) + "?sslmode=require"), "TLS failed");
    assertRefused(parse(server.url("absent")), "database");
  }

  @Test
  void tlsIsUsedWhenOfferedAndVerifiedWhenAsked() {
    String url = server.url(server.newDatabase());
    String byName = url.replace("@127.0.0.1", "@localhost");
    String trusted = "sslrootcert=" + server.restartWithTls();
    try {
      for (String good :
          List.of(
              url,
              url + "?sslmode=require",
              url + "?sslmode=verify-ca&" + trusted,
              byName + "?" + trusted)) {
        assertThat(DatabaseCheck.run(parse(good), SECOND)).contains("schema version 0");
      }
      assertRefused(parse(byName + "?sslmode=verify-full"), "TLS failed");
      assertRefused(parse(url + "?" + trusted), "TLS failed");
    } finally {
      server.restart();
    }
  }

  @Test
  void checkNamesAMissingRight() {
    DatabaseUrl url = create();
    boolean postgres = url.dialect() == Dialect.POSTGRESQL;
    String right = postgres ? "CREATE ON SCHEMA public" : "CREATE ON " + url.name() + ".*";
    String holders = postgres ? "PUBLIC, pg_database_owner" : "belfry";
    server.sql(url.name(), "REVOKE %s FROM %s".formatted(right, holders));

    assertRefused(url, "lacks a right");
  }

  @Test
  void aMigrationThatFailedIsRunAgain() {
    DatabaseUrl url = create();
    open(url, FIRST).close();
    server.sql(url.name(), "ALTER TABLE messages RENAME TO aside");
    Database database = awaitState(start(url, SECOND), Database.State.UNAVAILABLE);

    server.sql(url.name(), "ALTER TABLE aside RENAME TO messages");

    assertThat(owners(awaitState(database, Database.State.CONNECTED))).isEmpty();
  }

  static void assertRefused(Connector connector, String reason) {
    assertThatThrownBy(() -> DatabaseCheck.run(connector, SECOND))
        .hasMessageContaining(reason)
        .isInstanceOfSatisfying(
            DatabaseUnavailableException.class,
            e -> assertThat(e.withDetail()).doesNotContain("hush"));
  }
}
