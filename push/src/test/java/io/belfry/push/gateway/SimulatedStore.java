package io.belfry.push.gateway;

import io.belfry.push.log.MessageLog;
import io.belfry.push.log.MessageLog.End;
import io.belfry.push.log.MessageLog.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/** A store that keeps the log's contract and no more. Nothing in it moves unless a test says so. */
final class SimulatedStore {
  private static final int USER_PARTITIONS = 2;

  private record Stored(MessageLog.Entry entry, long time) {}

  private static final class Partition {
    final List<Stored> records = new ArrayList<>();
    long epoch;
    long first = 1000;

    long end() {
      return first + records.size();
    }
  }

  private final List<Partition> partitions = new ArrayList<>();
  private final Random random;
  private final LongSupplier clock;

  SimulatedStore(Random random, LongSupplier clock) {
    this.random = random;
    this.clock = clock;
    for (int i = 0; i <= USER_PARTITIONS; i++) {
      partitions.add(new Partition());
    }
  }

  void trim() {
    Partition partition = any();
    int count = random.nextInt(partition.records.size() + 1);
    partition.records.subList(0, count).clear();
    partition.first += count;
  }

  /** Starts a new epoch with all, some or none of the records, in one partition or in all. */
  void restart() {
    for (Partition partition : random.nextBoolean() ? partitions : List.of(any())) {
      int size = partition.records.size();
      int kept = List.of(size, random.nextInt(size + 1), 0).get(random.nextInt(3));
      partition.records.subList(kept, size).clear();
      partition.first = kept == 0 ? 0 : partition.first;
      partition.epoch = random.nextLong();
    }
  }

  /** Loses each partition's newest records and keeps its epoch. Returns what it has lost. */
  List<byte[]> rollBack() {
    List<byte[]> lost = new ArrayList<>();
    for (Partition partition : partitions) {
      int size = partition.records.size();
      List<Stored> newest = partition.records.subList(Math.max(0, size - random.nextInt(8)), size);
      newest.forEach(stored -> lost.add(stored.entry().record()));
      newest.clear();
    }
    return lost;
  }

  private Partition any() {
    return partitions.get(random.nextInt(partitions.size()));
  }

  /** One process's connection to the store, which lags until it is stepped. */
  final class View implements MessageLog {
    private final Map<Integer, Reading> readings = new HashMap<>();
    private final Queue<Runnable> answers = new ArrayDeque<>();
    boolean failing;

    /** Moves one tail on by a few records, or gives some answers that are due. */
    void step() {
      Reading reading = readings.get(random.nextInt(partitions.size() + 1));
      if (reading != null) {
        reading.read(1 + random.nextInt(20));
        return;
      }
      for (int left = random.nextInt(8); left >= 0 && !answers.isEmpty(); left--) {
        answers.remove().run();
      }
    }

    void catchUp() {
      readings.values().forEach(reading -> reading.read(Integer.MAX_VALUE));
      while (!answers.isEmpty()) {
        answers.remove().run();
      }
    }

    int openTails() {
      return readings.size();
    }

    @Override
    public int userPartitions() {
      return USER_PARTITIONS;
    }

    @Override
    public CompletableFuture<Void> append(List<Entry> entries) {
      for (Entry entry : entries) {
        partitions.get(entry.partition()).records.add(new Stored(entry, clock.getAsLong()));
      }
      return CompletableFuture.completedFuture(null);
    }

    @Override
    public CompletableFuture<End> end(int index) {
      End end = new End(partitions.get(index).epoch, partitions.get(index).end());
      CompletableFuture<End> answer = new CompletableFuture<>();
      answers.add(
          failing
              ? () -> answer.completeExceptionally(new IllegalStateException("down"))
              : () -> answer.complete(end));
      return answer;
    }

    @Override
    public Tail tail(int index, Reader reader) {
      if (readings.put(index, new Reading(partitions.get(index), reader)) != null) {
        throw new AssertionError("a second tail of partition " + index);
      }
      return () -> readings.remove(index);
    }

    @Override
    public boolean reachable() {
      return !failing;
    }

    @Override
    public void close() {}
  }

  private static final class Reading {
    private final Partition partition;
    private final MessageLog.Reader reader;
    private long epoch;
    private long next = -1;
    private long endAtStart;

    Reading(Partition partition, MessageLog.Reader reader) {
      this.partition = partition;
      this.reader = reader;
    }

    void read(int most) {
      if (epoch != partition.epoch || next < partition.first) {
        epoch = partition.epoch;
        next = partition.first;
        endAtStart = partition.end();
        reader.start(epoch, next);
      }
      for (int i = 0; i < most && next < partition.end(); i++) {
        Stored stored = partition.records.get((int) (next++ - partition.first));
        reader.record(stored.entry().record(), stored.time());
      }
      reader.flush(next >= endAtStart);
    }
  }
}
