package io.belfry.push.gateway.delivery;

import io.belfry.push.message.LogRecord;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The subscribers of one user or topic on one event loop, and their new messages in this pass. Most
 * names are users with one connection, which then costs no set to keep or to iterate.
 */
final class Subscribers {
  private @Nullable PartitionSubscription first;
  private @Nullable Set<PartitionSubscription> others;
  private @Nullable MessageBatch batch;

  void add(PartitionSubscription subscriber) {
    if (first == null && others == null) {
      first = subscriber;
    } else if (subscriber != first) {
      others = others == null ? new LinkedHashSet<>(2) : others;
      others.add(subscriber);
    }
  }

  /** Returns whether nobody is left. */
  boolean remove(PartitionSubscription subscriber) {
    if (subscriber == first) {
      first = null;
    } else if (others != null && others.remove(subscriber) && others.isEmpty()) {
      others = null;
    }
    return first == null && others == null;
  }

  /** A copy, so that the caller may close them. */
  List<PartitionSubscription> toList() {
    List<PartitionSubscription> all = new ArrayList<>(others == null ? Set.of() : others);
    if (first != null) {
      all.add(first);
    }
    return all;
  }

  /** Returns whether it is the first record since the last offer. */
  boolean collect(LogRecord record) {
    boolean isFirst = batch == null;
    if (batch == null) {
      batch = new MessageBatch(others != null);
    }
    batch.add(record);
    return isFirst;
  }

  void offerCollected() {
    MessageBatch collected = batch;
    batch = null;
    if (collected == null) {
      return;
    }
    if (first != null) {
      first.offer(collected);
    }
    if (others != null) {
      for (PartitionSubscription subscriber : others) {
        subscriber.offer(collected);
      }
    }
  }
}
