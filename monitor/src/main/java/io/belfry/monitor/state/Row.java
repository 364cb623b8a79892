package io.belfry.monitor.state;

/** An immutable record that is stored as one ZooKeeper node. */
public interface Row {
  /** Unique among the records of its type, and safe as a node's name. */
  String key();
}
