package io.belfry.monitor.history;

import static java.util.Objects.requireNonNullElse;

import io.belfry.database.ColumnTypes;
import io.belfry.database.Database;
import io.belfry.monitor.decide.history.HistoryBatch;
import io.belfry.monitor.history.HistoryQuery.Position;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.history.HistoryEntry;
import io.belfry.monitor.store.format.RecordType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/** The history's table. Any thread may call it, and no call blocks. */
public record HistoryStore(Database database, Duration keep) {
  private static final String TABLE = "belfry_history";
  private static final List<String> COLUMNS =
      List.of("family_key", "group_key", "member_key", "began", "ended", "version", "entry");

  /** Completes with the number of entries that were not too old to keep. */
  public CompletableFuture<Integer> write(HistoryBatch batch) {
    Instant oldest = batch.at().minus(keep);
    return database.write(
        handle -> {
          // In one order, so that two writers do not deadlock.
          List<HistoryEntry> entries =
              batch.entries().stream()
                  .filter(entry -> !requireNonNullElse(entry.overAt(), oldest).isBefore(oldest))
                  .sorted(Comparator.comparing(HistoryEntry::id))
                  .toList();
          if (!entries.isEmpty()) {
            put(handle, entries, batch.version());
          }
          if (batch.openFrom() > 0) {
            handle.execute(
                "UPDATE " + TABLE + " SET ended = ? WHERE ended IS NULL AND version < ?",
                batch.at(),
                batch.openFrom());
          }
          return entries.size();
        });
  }

  private void put(Handle handle, List<HistoryEntry> entries, long version) {
    String insert = database.dialect().insertIfAbsent(TABLE, List.of("id"), COLUMNS);
    String update =
        "UPDATE "
            + TABLE
            + " SET ended = :ended, version = :version, entry = :entry"
            + " WHERE id = :id AND version < :version";
    try (PreparedBatch inserts = handle.prepareBatch(insert);
        PreparedBatch updates = handle.prepareBatch(update)) {
      for (HistoryEntry entry : entries) {
        byte[] data = RecordType.HISTORY.write(entry, null);
        Instant over = entry.overAt();
        Long ended = over == null ? null : over.toEpochMilli();
        String group = requireNonNullElse(entry.group(), "");
        inserts
            .bind("family_key", key(MemberRef.family(group)))
            .bind("group_key", key(group))
            .bind("member_key", key(entry.member()))
            .bind("began", entry.at());
        for (PreparedBatch statement : List.of(inserts, updates)) {
          statement
              .bind("id", entry.id())
              .bind("ended", ended)
              .bind("version", version)
              .bind("entry", data)
              .add();
        }
      }
      inserts.execute();
      updates.execute();
    }
  }

  /** A name of any length, in the eight bytes that keep an index small. */
  private static long key(@Nullable String name) {
    return HexFormat.fromHexDigitsToLong(HashedKeys.of(requireNonNullElse(name, "")), 0, 16);
  }

  public CompletableFuture<HistoryPage> read(HistoryQuery query) {
    List<String> conditions = new ArrayList<>();
    Map<String, Object> values = new HashMap<>();
    String group = query.group();
    if (group != null) {
      String family = MemberRef.family(group);
      if (!family.equals(group)) {
        // The sum keeps SQLite from going through the whole group for one of its members.
        conditions.add(query.member() == null ? "group_key = :group" : "group_key + 0 = :group");
        values.put("group", key(group));
      }
      // Of these two the index of members has only the family.
      if (family.equals(group) || query.member() != null) {
        conditions.add("family_key = :family");
        values.put("family", key(family));
      }
    }
    if (query.member() != null) {
      conditions.add("member_key = :member");
      values.put("member", key(query.member()));
    }
    if (query.since() != null) {
      conditions.add("began >= :since");
      values.put("since", query.since());
    }
    if (query.before() != null) {
      conditions.add("began <= :before AND (began < :before OR id < :id)");
      values.put("before", query.before().at());
      values.put("id", query.before().id());
    }
    String select =
        "SELECT ended, entry FROM %s%s ORDER BY began DESC, id DESC LIMIT %s"
            .formatted(
                TABLE,
                conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions),
                query.limit() + 1);
    return database.read(
        handle ->
            page(
                handle.createQuery(select).bindMap(values).map((row, context) -> entry(row)).list(),
                query.limit()));
  }

  private static HistoryEntry entry(ResultSet row) throws SQLException {
    HistoryEntry entry =
        RecordType.HISTORY
            .parse(row.getBytes("entry"))
            .orElseThrow(() -> new IllegalStateException("A row of " + TABLE + " is damaged"));
    Instant ended = ColumnTypes.instant(row, "ended");
    return ended != null && entry.overAt() == null ? entry.ended(ended, "unknown") : entry;
  }

  private static HistoryPage page(List<HistoryEntry> found, int limit) {
    if (found.size() <= limit) {
      return new HistoryPage(found, null);
    }
    HistoryEntry last = found.get(limit - 1);
    return new HistoryPage(found.subList(0, limit), new Position(last.at(), last.id()));
  }

  /** Removes up to that many entries that ended more than {@code keep} ago, and says how many. */
  public CompletableFuture<Integer> prune(Instant now, int most) {
    String select = "SELECT id FROM " + TABLE + " WHERE ended < ? ORDER BY ended LIMIT " + most;
    return database
        .read(handle -> handle.select(select, now.minus(keep)).mapTo(String.class).list())
        .thenCompose(ids -> ids.isEmpty() ? CompletableFuture.completedFuture(0) : delete(ids));
  }

  private CompletableFuture<Integer> delete(List<String> ids) {
    String delete = "DELETE FROM " + TABLE + " WHERE id IN (<ids>)";
    return database.write(handle -> handle.createUpdate(delete).bindList("ids", ids).execute());
  }
}
