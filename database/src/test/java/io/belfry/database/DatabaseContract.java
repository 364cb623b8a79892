package io.belfry.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.belfry.testkit.Child;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What holds on every database. */
abstract class DatabaseContract {
  static final Schema FIRST = new Schema("migrations", 1);
  static final Schema SECOND = new Schema("migrations", 2);

  public record Row(String owner, String body, Instant sentAt) {}

  private final List<Database> opened = new ArrayList<>();

  /** A new, empty database. */
  abstract Connector create();

  @AfterEach
  void closeAll() {
    opened.forEach(Database::close);
    opened.clear();
  }

  Database start(Connector connector, Schema schema) {
    var database = new Database(connector, schema);
    opened.add(database);
    database.open();
    return database;
  }

  Database open(Connector connector, Schema schema) {
    return awaitState(start(connector, schema), Database.State.CONNECTED);
  }

  static Database awaitState(Database database, Database.State state) {
    await()
        .atMost(Child.PATIENCE)
        .untilAsserted(
            () -> assertThat(database.state()).as("%s", database.trouble()).isEqualTo(state));
    return database;
  }

  static int insert(Handle sql, String owner) {
    return sql.execute("INSERT INTO messages (owner, seq) VALUES (?, 0)", owner);
  }

  static List<String> strings(Database database, String query, Object... values) {
    return database.read(sql -> sql.select(query, values).mapTo(String.class).list()).join();
  }

  static List<String> owners(Database database) {
    return strings(database, "SELECT owner FROM messages ORDER BY owner");
  }

  @Test
  void namesCompareAndSortAsBytes() {
    Database database = open(create(), SECOND);
    String longest = "z".repeat(Dialect.NAME_BYTES);
    List<String> names =
        List.of(
            "",
            "007",
            "7",
            "Alice",
            "a'\\x41",
            "alice",
            "alice\0",
            "alice\0b",
            "alice ",
            "e\u0301",
            longest,
            "é",
            "张三",
            "\uffee",
            "😀",
            "😁");

    names.forEach(name -> database.write(sql -> insert(sql, name)).join());

    assertThat(owners(database)).isEqualTo(names);
    for (String name : names) {
      assertThat(strings(database, "SELECT owner FROM messages WHERE owner = ?", name))
          .containsExactly(name);
    }
    assertThat(strings(database, "SELECT owner FROM messages WHERE owner = 'alice'"))
        .containsExactly("alice");
    assertThat(
            database
                .read(
                    sql ->
                        sql.createQuery("SELECT owner FROM messages WHERE owner IN (<names>)")
                            .bindList("names", List.of("alice ", "ALICE"))
                            .mapTo(String.class)
                            .list())
                .join())
        .containsExactly("alice ");
  }

  @Test
  void largeTextAnyBytesTimesAndNullsSurviveInABatch() {
    Connector connector = create();
    var large =
        new Row("a", "😀\0中\\'\"\r\n\t\u001aé".repeat(16_384), Instant.ofEpochMilli(1L << 42));
    List<Row> rows = List.of(new Row("0", null, null), large, new Row("b", "", Instant.EPOCH));
    byte[] raw = new byte[256 << 10];
    new Random(1).nextBytes(raw);

    open(connector, SECOND)
        .write(
            sql -> {
              var batch =
                  sql.prepareBatch(
                      "INSERT INTO messages (owner, body, sent_at, raw) VALUES (:owner, :body, :sentAt, :raw)");
              rows.forEach(row -> batch.bindMethods(row).bind("raw", raw).add());
              return batch.execute();
            })
        .join();

    Database other = open(connector, SECOND);
    String query = "SELECT owner, body, sent_at FROM messages ORDER BY owner";
    assertThat(
            other.read(sql -> sql.select(query).map(ConstructorMapper.of(Row.class)).list()).join())
        .isEqualTo(rows);
    assertThat(
            other
                .read(sql -> sql.select("SELECT raw FROM messages").mapTo(byte[].class).first())
                .join())
        .isEqualTo(raw);
  }

  @Test
  void anUpsertReplacesAndAnInsertIfAbsentDoesNot() {
    Database database = open(create(), SECOND);
    String upsert = database.dialect().upsert("messages", List.of("owner"), List.of("body"));
    String keep = database.dialect().insertIfAbsent("messages", List.of("owner"), List.of("body"));

    for (String body : List.of("old", "new")) {
      database
          .write(
              sql ->
                  sql.createUpdate(upsert).bind("owner", "a").bind("body", body).execute()
                      + sql.createUpdate(keep).bind("owner", "b").bind("body", body).execute())
          .join();
      database.write(sql -> sql.execute("INSERT INTO events (kind) VALUES (?)", body)).join();
    }

    assertThat(strings(database, "SELECT body FROM messages ORDER BY owner"))
        .containsExactly("new", "old");
    assertThat(strings(database, "SELECT kind FROM events ORDER BY id"))
        .containsExactly("old", "new");
  }

  @Test
  void aMistakeUndoesItsTransactionAndIsNoOutage() {
    Database database = open(create(), SECOND);

    assertThatThrownBy(database.write(sql -> insert(sql, "a") + insert(sql, "a"))::join)
        .cause()
        .isNotInstanceOf(DatabaseUnavailableException.class);

    assertThat(database.state()).isEqualTo(Database.State.CONNECTED);
    database.write(sql -> insert(sql, "b")).join();
    assertThat(owners(database)).containsExactly("b");
  }

  @Test
  void processesThatStartTogetherMigrateOnceAndCountOnOneLockedRow() {
    Connector connector = create();
    List<Database> all = Stream.generate(() -> start(connector, SECOND)).limit(3).toList();
    all.forEach(database -> awaitState(database, Database.State.CONNECTED));
    all.get(0).write(sql -> insert(sql, "a")).join();
    String lock = connector.dialect().forUpdate("SELECT seq FROM messages WHERE owner = 'a'");

    List<CompletableFuture<Integer>> taken =
        IntStream.range(0, 60)
            .mapToObj(
                i ->
                    all.get(i % 3)
                        .write(
                            sql -> {
                              int seq = sql.select(lock).mapTo(int.class).one();
                              sql.execute("UPDATE messages SET seq = ?", seq + 1);
                              return seq;
                            }))
            .toList();

    assertThat(taken.stream().map(CompletableFuture::join).sorted())
        .containsExactlyElementsOf(IntStream.range(0, 60).boxed().toList());
    assertThat(strings(all.get(0), "SELECT version FROM belfry_schema")).containsOnlyOnce("1", "2");
  }

  @Test
  void anUpgradeKeepsTheRowsAndTheOlderReleaseLeavesThemAlone() {
    Connector connector = create();
    Database old = open(connector, FIRST);
    old.write(sql -> insert(sql, "a")).join();
    assertThat(DatabaseCheck.run(connector, SECOND))
        .endsWith("schema version 1; serve will migrate it to 2");

    Database upgraded = open(connector, SECOND);

    for (Database refused : List.of(old, start(connector, FIRST))) {
      awaitState(refused, Database.State.UNAVAILABLE);
      assertThatThrownBy(refused.write(sql -> insert(sql, "b"))::join)
          .cause()
          .isInstanceOf(DatabaseUnavailableException.class)
          .hasMessageContainingAll("later release", "version 2", "Upgrade");
    }
    assertThatThrownBy(() -> DatabaseCheck.run(connector, FIRST))
        .hasMessageContaining("later release");
    assertThat(DatabaseCheck.run(connector, SECOND)).endsWith("schema version 2");
    assertThat(owners(upgraded)).containsExactly("a");
  }

  @Test
  void aFullQueueRefusesAtOnceAndHoldsUpNoRead() {
    Database database = open(create(), SECOND);
    var release = new CompletableFuture<Integer>();

    List<CompletableFuture<Integer>> writes =
        Stream.generate(() -> database.write(sql -> release.join())).limit(1005).toList();

    try {
      assertThat(writes.get(1004)).isCompletedExceptionally();
      assertThatThrownBy(writes.get(1004)::join).hasMessageContaining("too much work");
      assertThat(owners(database)).isEmpty();
    } finally {
      release.complete(1);
    }
  }

  @Test
  void theReleasesOwnMigrationsApply() {
    Connector connector = create();

    open(connector, Schema.CURRENT);

    assertThat(DatabaseCheck.run(connector)).endsWith("version " + Schema.CURRENT.version());
  }
}
