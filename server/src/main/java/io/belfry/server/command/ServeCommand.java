package io.belfry.server.command;

import io.belfry.server.config.Role;
import io.belfry.server.host.LocalNode;
import io.belfry.server.node.ConfigSource;
import io.belfry.server.node.Server;
import io.belfry.server.node.ServerConfig;
import io.belfry.server.support.Signals;
import io.belfry.server.support.Version;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Runs the server. It needs no configuration to start.")
public final class ServeCommand implements Callable<Integer> {
  /** EX_SOFTWARE of sysexits.h. */
  private static final int CRASHED = 70;

  @Mixin private NodeOptions options = new NodeOptions();

  @Option(
      names = "--watch",
      paramLabel = "PATH",
      description = "A ZooKeeper path whose children are workers. May be repeated.")
  private List<String> watchPaths = new ArrayList<>();

  private final CountDownLatch stopping = new CountDownLatch(1);
  private final Semaphore hangUps = new Semaphore(0);

  @Override
  public Integer call() throws InterruptedException {
    // Netty's sampling of leaks takes a stack trace for one buffer in 128.
    System.getProperties().putIfAbsent("io.netty.leakDetection.level", "disabled");
    Thread.setDefaultUncaughtExceptionHandler(ServeCommand::halt);
    // Before the file is read, so that one which comes during the start is not lost.
    Signals.handle("HUP", hangUps::release);
    ConfigSource.Loaded loaded = options.load(watchPaths);
    var server = new Server(loaded);
    reloadOnHangUp(server);
    // Not a shutdown hook, which would make any other end of the JVM look like a clean stop too.
    Signals.STOP.forEach(signal -> Signals.handle(signal, stopping::countDown));
    if (awaitReady(server)) {
      System.out.println(readyMessage(loaded.config(), loaded.node(), server));
      stopping.await();
    }
    log().info("Stopping");
    server.close();
    return 0;
  }

  /** Signals that come during a reload make one more. */
  private void reloadOnHangUp(Server server) {
    Runnable loop =
        () -> {
          while (true) {
            hangUps.acquireUninterruptibly();
            hangUps.drainPermits();
            log().info("SIGHUP asks for a reload");
            server.reload();
          }
        };
    var thread = new Thread(loop, "belfry-reload");
    thread.setDaemon(true);
    thread.start();
  }

  /** Returns false if a stop was asked for first. */
  private boolean awaitReady(Server server) throws InterruptedException {
    while (!server.waitingFor().isEmpty()) {
      if (stopping.await(20, TimeUnit.MILLISECONDS)) {
        return false;
      }
    }
    return true;
  }

  /**
   * A process that has lost a thread may look healthy while a part of it does nothing. It ends with
   * no farewell, so that the other monitors report it and its supervisor starts it again.
   */
  private static void halt(Thread thread, Throwable failure) {
    try {
      log().error("The thread {} died, so Belfry exits", thread.getName(), failure);
    } finally {
      Runtime.getRuntime().halt(CRASHED);
    }
  }

  /** Not a field, or printing the list of commands would set logging up. */
  private static Logger log() {
    return LoggerFactory.getLogger(Server.class);
  }

  private static String readyMessage(ServerConfig config, LocalNode node, Server server) {
    Path file = node.locations().file();
    String hosts = config.zookeeper().hosts(node);
    String belfry = System.getProperty("belfry.command", "belfry");
    String configOption = file == null ? "" : " --config " + shellQuoted(file.toString());
    List<String> lines = new ArrayList<>();
    lines.add("Belfry " + Version.current() + " is ready.");
    lines.add("  Console    " + server.consoleLink());
    lines.add("  ZooKeeper  " + hosts + (config.zookeeper().embedded() ? " (embedded)" : ""));
    if (node.generatesApiKey()) {
      lines.add("  API key    in " + node.dataDir().secretsFile());
    }
    if (config.generatesMemberKey() && node.dataDir().hasMemberKey()) {
      lines.add("  Member key in " + node.dataDir().secretsFile());
    }
    lines.add("Try, in other terminals:");
    if (config.roles().contains(Role.DISPATCHER)) {
      lines.add("  " + belfry + " listen alice" + configOption);
      lines.add("  " + belfry + " send alice hello" + configOption);
    }
    if (config.roles().contains(Role.MONITOR)) {
      String zookeeper = file == null ? "" : " --zookeeper " + hosts;
      lines.add("  " + belfry + " run --group demo" + zookeeper + " -- sh -c 'sleep 3; exit 1'");
    }
    lines.add("  " + belfry + " status" + configOption);
    return String.join(System.lineSeparator(), lines);
  }

  private static String shellQuoted(String word) {
    return word.matches("[\\w./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
