package io.belfry.bench.watch;

import io.belfry.database.Database;
import io.belfry.database.SqliteFile;
import io.belfry.monitor.decide.history.HistoryBatch;
import io.belfry.monitor.history.HistoryStore;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.state.Told;
import io.belfry.monitor.state.history.HistoryEntry;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Reply;
import io.belfry.testkit.Repository;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Reads pages of a million entries from the packaged product on SQLite, over HTTP. The entries are
 * the deaths of 2,000 members in 80 days, written by the product's own store before it starts.
 */
public final class HistoryBench {
  private static final int ENTRIES = 1_000_000;
  private static final int MEMBERS = 2_000;
  private static final int GROUPS = 20;
  private static final int BATCH = 5_000;
  private static final int PAGE = 100;
  private static final int SAMPLES = 200;
  private static final Duration SPAN = Duration.ofDays(80);
  private static final Duration TARGET = Duration.ofMillis(50);

  private final Instant first = Instant.now().minus(SPAN);
  private final Results figures = new Results();
  private final Belfry belfry;

  private HistoryBench(Belfry belfry) {
    this.belfry = belfry;
  }

  public static void main(String[] args) throws Exception {
    boolean json = Results.jsonOption(args);
    boolean met;
    try (Belfry belfry =
        new Belfry(Repository.newFolder("history"), "history").program(ServerProcess.launcher())) {
      var bench = new HistoryBench(belfry);
      Path file = belfry.configFile().resolveSibling("data/database/belfry.db");
      bench.fill(file);
      bench.figures.add("file-mb", Files.size(file) / (1024.0 * 1024));
      belfry.start();
      met = bench.measure();
      System.out.println(json ? bench.figures.json() : bench.figures.table());
      belfry.process().terminate();
      Files.delete(file);
    }
    if (!met) {
      System.err.println("A member's history took " + TARGET.toMillis() + " ms or more.");
    }
    System.exit(met ? 0 : 1);
  }

  private void fill(Path file) {
    System.err.println("Writing " + ENTRIES + " entries...");
    try (var database = new Database(new SqliteFile(file))) {
      var store = new HistoryStore(database, SPAN.multipliedBy(2));
      for (int from = 0; from < ENTRIES; from += BATCH) {
        var entries = IntStream.range(from, from + BATCH).mapToObj(this::entry).toList();
        store.write(new HistoryBatch(1, entries, 0, Instant.now())).join();
      }
    }
  }

  private HistoryEntry entry(int number) {
    Instant at = time(number);
    Instant back = at.plusSeconds(5);
    int member = number % MEMBERS;
    Facts facts = Facts.NONE.withHost("box-" + member / 15).withExitStatus(1).withLeft(99);
    List<Told> told = List.of(new Told("chat", "firing", at), new Told("chat", "resolved", back));
    return new HistoryEntry(
        "%016x".formatted(number),
        "member-down",
        group(member),
        name(member),
        at,
        facts,
        back,
        "recovered",
        null,
        told,
        null);
  }

  private Instant time(int number) {
    return first.plus(SPAN.dividedBy(ENTRIES).multipliedBy(number));
  }

  private static String group(int member) {
    return "fleet:" + member % GROUPS;
  }

  private static String name(int member) {
    return "crawler-" + member;
  }

  /** Returns whether every read of a member met the target. No measured member was read before. */
  private boolean measure() {
    IntFunction<String> member = i -> "group=" + group(i) + "&member=" + name(i);
    figures.add("first-request-ms", time(member.apply(MEMBERS - 1)) / 1e6);
    IntStream.range(MEMBERS - SAMPLES, MEMBERS).forEach(i -> time(member.apply(i)));
    IntFunction<String> before = i -> "before=" + time(ENTRIES / 2 + i * (ENTRIES / 2 / SAMPLES));
    List<Long> nanos = sample("member", member);
    sample("group", i -> "group=" + group(i) + "&" + before.apply(i));
    sample("family", i -> "group=fleet&" + before.apply(i));
    sample("unfiltered", before);
    return nanos.stream().allMatch(taken -> taken < TARGET.toNanos());
  }

  private List<Long> sample(String name, IntFunction<String> query) {
    List<Long> nanos = new ArrayList<>();
    for (int i = 0; i < SAMPLES; i++) {
      nanos.add(time(query.apply(i)));
    }
    figures.addTimes(name, nanos);
    return nanos;
  }

  private long time(String query) {
    long began = System.nanoTime();
    Reply reply = belfry.get("/v1/history?" + query);
    long nanos = System.nanoTime() - began;
    if (reply.json().path("entries").size() != PAGE) {
      throw new IllegalStateException(query + " gave no full page: " + reply.body());
    }
    return nanos;
  }
}
