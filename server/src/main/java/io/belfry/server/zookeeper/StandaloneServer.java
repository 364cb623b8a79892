package io.belfry.server.zookeeper;

import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.zookeeper.server.ContainerManager;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.util.ServiceUtils;
import org.jspecify.annotations.Nullable;

/** One run of the embedded ZooKeeper, from loading its data until it is closed or fails. */
final class StandaloneServer extends ZooKeeperServer implements AutoCloseable {
  /** Expiry is rounded up to a tick, so a short tick shows a death sooner. */
  private static final int TICK_MILLIS = 200;

  /** The default is 20 ticks, which would silently cut every session to 4 s. */
  private static final int LONGEST_SESSION_MILLIS = 600_000;

  /** The default is 60 per address, and a crawler host runs more workers than that. */
  private static final int ANY_NUMBER_OF_CLIENTS = 0;

  private static final int CONTAINER_CHECK_MILLIS = 60_000;
  private static final int CONTAINERS_PER_CHECK = 10_000;

  private final FileTxnSnapLog files;
  private @Nullable BackpressureConnectionFactory connections;
  private @Nullable ContainerManager containers;
  private volatile boolean askedToExit;

  private StandaloneServer(FileTxnSnapLog files) {
    super(files, TICK_MILLIS, -1, LONGEST_SESSION_MILLIS, -1, null, "");
    this.files = files;
  }

  static StandaloneServer start(File data, InetSocketAddress address)
      throws IOException, InterruptedException {
    var server = new StandaloneServer(new FileTxnSnapLog(data, data));
    try {
      server.open(address);
      return server;
    } catch (IOException | InterruptedException | RuntimeException e) {
      server.close();
      throw e;
    }
  }

  private void open(InetSocketAddress address) throws IOException, InterruptedException {
    // ZooKeeper would end the whole JVM when it cannot write a snapshot.
    ServiceUtils.setSystemExitProcedure(status -> askedToExit = true);
    files.setServerStats(serverStats());
    // Before the port opens, so that no client is accepted by a server that cannot write.
    startdata();
    if (askedToExit) {
      throw new IOException("it cannot write a snapshot");
    }
    // Loading NIOServerCnxnFactory replaces the process's handler with one that only logs.
    var uncaught = Thread.getDefaultUncaughtExceptionHandler();
    var factory = new BackpressureConnectionFactory();
    Thread.setDefaultUncaughtExceptionHandler(uncaught);
    factory.configure(address, ANY_NUMBER_OF_CLIENTS);
    connections = factory;
    factory.startup(this);
    containers =
        new ContainerManager(
            getZKDatabase(), firstProcessor, CONTAINER_CHECK_MILLIS, CONTAINERS_PER_CHECK);
    containers.start();
  }

  boolean failed() {
    return askedToExit || !isRunning() || connections == null || connections.stopped();
  }

  @Override
  public void close() throws IOException {
    if (containers != null) {
      containers.stop();
    }
    if (connections != null) {
      connections.shutdown();
    }
    shutdown(true);
    files.close();
  }
}
