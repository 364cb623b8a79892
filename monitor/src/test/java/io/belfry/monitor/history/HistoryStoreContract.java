package io.belfry.monitor.history;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.database.Connector;
import io.belfry.database.Database;
import io.belfry.monitor.decide.history.HistoryBatch;
import io.belfry.monitor.history.HistoryQuery.Position;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.state.Told;
import io.belfry.monitor.state.history.HistoryEntry;
import io.belfry.testkit.Child;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What the history's table does on every database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class HistoryStoreContract {
  private static final Instant NOW = Instant.parse("2026-03-01T08:00:00Z");
  private static final Duration KEEP = Duration.ofDays(90);

  private HistoryStore store;
  private int ids;

  abstract Connector connector() throws IOException;

  @BeforeAll
  void open() throws IOException {
    var database = new Database(connector());
    database.open();
    await().atMost(Child.PATIENCE).until(() -> database.state() == Database.State.CONNECTED);
    store = new HistoryStore(database, KEEP);
  }

  @BeforeEach
  void empty() {
    store.database().write(sql -> sql.execute("DELETE FROM belfry_history")).join();
  }

  @AfterAll
  void close() {
    store.database().close();
  }

  private HistoryEntry death(String group, String member, Instant at) {
    return death(group, member, at, null);
  }

  private HistoryEntry death(String group, String member, Instant at, String output) {
    // Ids come in no order.
    String id = "%016x".formatted(++ids * 0x9e3779b97f4a7c15L);
    return new HistoryEntry(
        id,
        "member-down",
        group,
        member,
        at,
        Facts.NONE.withOutput(output),
        null,
        null,
        null,
        List.of(new Told("钉钉", "firing", at)),
        null);
  }

  private void write(long version, HistoryEntry... entries) {
    store.write(new HistoryBatch(version, List.of(entries), 0, NOW)).join();
  }

  private List<HistoryEntry> read(String group, String member) {
    return store.read(new HistoryQuery(group, member, null, null, 1_000)).join().entries();
  }

  @Test
  void aRepeatedOrLateWriteChangesNothing() {
    HistoryEntry open = death("g", "a", NOW);
    HistoryEntry resolved = open.ended(NOW.plusSeconds(5), "recovered");
    write(1, open);
    write(1, open);
    assertThat(read(null, null)).containsExactly(open);
    write(3, resolved);
    write(2, open);
    assertThat(read(null, null)).containsExactly(resolved);
  }

  @Test
  void namesMatchExactlyAndAnyTextSurvives() {
    List<String> names =
        List.of("Alice", "alice", "alice ", "爬虫🕷", "a%", "'\0", "x".repeat(5_000));
    List<HistoryEntry> entries =
        names.stream().map(name -> death(name, name, NOW, "\0🕷\r\n".repeat(600))).toList();
    write(1, entries.toArray(HistoryEntry[]::new));
    for (HistoryEntry entry : entries) {
      assertThat(read(entry.group(), entry.member())).containsExactly(entry);
      assertThat(read(entry.group(), null)).containsExactly(entry);
      assertThat(read(null, entry.member())).containsExactly(entry);
    }
  }

  @Test
  void aFamilyCoversItsMatches() {
    HistoryEntry orders = death("dubbo:Orders", "a", NOW);
    HistoryEntry users = death("dubbo:Users", "a", NOW.minusSeconds(1));
    HistoryEntry other = death("dubbo:Users", "b", NOW.minusSeconds(2));
    HistoryEntry own = death(null, "a", NOW.minusSeconds(3));
    write(1, orders, users, other, own, death("dubbox", "c", NOW));

    assertThat(read("dubbo", null)).containsExactly(orders, users, other);
    assertThat(read("dubbo", "a")).containsExactly(orders, users);
    assertThat(read("dubbo:Users", null)).containsExactly(users, other);
    assertThat(read("dubbo:Users", "a")).containsExactly(users);
    assertThat(read(null, "a")).containsExactly(orders, users, own);
  }

  @Test
  void pagesNeitherSkipNorRepeatEntriesWithEqualTimesWhileNewOnesCome() {
    HistoryEntry[] entries =
        IntStream.range(0, 70)
            .mapToObj(i -> death("g", "w" + i, NOW.plusMillis(i / 30).plusNanos(i)))
            .toArray(HistoryEntry[]::new);
    write(1, entries);
    List<HistoryEntry> seen = new ArrayList<>();
    Position next = null;
    do {
      HistoryPage page = store.read(new HistoryQuery("g", null, null, next, 7)).join();
      assertThat(page.entries()).hasSize(7);
      seen.addAll(page.entries());
      next = page.next();
      write(2, death("g", "new", NOW.plusSeconds(1)));
    } while (next != null);

    assertThat(seen).containsExactlyInAnyOrder(entries);
    assertThat(seen).isSortedAccordingTo((one, other) -> other.at().compareTo(one.at()));
    var middle =
        new HistoryQuery(null, null, NOW.plusMillis(1), new Position(NOW.plusMillis(2), ""), 99);
    assertThat(store.read(middle).join().entries())
        .containsExactlyInAnyOrderElementsOf(List.of(entries).subList(30, 60));
  }

  @Test
  void pruningCountsFromTheEndAndSparesWhatIsOpen() {
    Instant longAgo = NOW.minus(KEEP).minusSeconds(1);
    HistoryEntry open = death("g", "open", longAgo);
    HistoryEntry recent = death("g", "recent", longAgo).ended(NOW.plusSeconds(9), "closed");
    write(1, open, recent, death("g", "too old to write", longAgo).ended(longAgo, "closed"));
    assertThat(read(null, null)).containsExactlyInAnyOrder(open, recent);
    write(
        2,
        IntStream.range(0, 1_100)
            .mapToObj(i -> death("g", "old", NOW).ended(NOW, "closed"))
            .toArray(HistoryEntry[]::new));

    Instant later = NOW.plus(KEEP).plusSeconds(1);
    assertThat(store.prune(later, 50).join()).isEqualTo(50);
    var pruner = new HistoryPruner(store);
    await()
        .atMost(50, SECONDS) // Less than the pause between rounds: one round must remove them all.
        .untilAsserted(
            () -> {
              pruner.pruneIfDue(later);
              assertThat(read(null, null)).containsExactlyInAnyOrder(open, recent);
            });
  }

  @Test
  void anOpenEntryWithNoIncidentIsClosedUntilItsRealEndIsKnown() {
    HistoryEntry orphan = death("g", "orphan", NOW);
    HistoryEntry open = death("g", "open", NOW);
    write(1, orphan, open);
    store.write(new HistoryBatch(5, List.of(open), 5, NOW.plusSeconds(60))).join();
    assertThat(read(null, null))
        .containsExactlyInAnyOrder(open, orphan.ended(NOW.plusSeconds(60), "unknown"));

    HistoryEntry resolved = orphan.ended(NOW.plusSeconds(30), "recovered");
    write(2, resolved);
    assertThat(read("g", "orphan")).containsExactly(resolved);
  }
}
