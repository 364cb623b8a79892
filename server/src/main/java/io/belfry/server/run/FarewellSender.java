package io.belfry.server.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.member.ZooKeeperClients;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a spool's farewells to ZooKeeper. */
final class FarewellSender extends SpoolSender {
  private static final Logger LOG = LoggerFactory.getLogger(FarewellSender.class);
  private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(6);
  private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

  private final FarewellSpool spool;
  private final String hosts;

  FarewellSender(FarewellSpool spool, String hosts) {
    super(spool);
    this.spool = spool;
    this.hosts = hosts;
  }

  /** Takes the spool's folder and the hosts as arguments, and system properties on its input. */
  public static void main(String[] args) throws IOException, InterruptedException {
    System.getProperties().load(System.in);
    new FarewellSender(new FarewellSpool(Path.of(args[0])), args[1]).sendAndExit();
  }

  @Override
  List<String> detachedArguments() {
    return List.of(hosts);
  }

  @Override
  List<Path> sendUntilIdle(Duration idleLimit) throws IOException, InterruptedException {
    try (CuratorFramework curator = ZooKeeperClients.builder(hosts, SESSION_TIMEOUT).build()) {
      curator.start();
      return repeat(files -> sendEach(curator, files), RETRY_PAUSE, idleLimit);
    }
  }

  private boolean sendEach(CuratorFramework curator, List<Path> files) throws InterruptedException {
    boolean sentAll = true;
    for (Path file : files) {
      try {
        Optional<FarewellSpool.Entry> entry = spool.read(file);
        if (entry.isPresent()) {
          ZooKeeper zooKeeper = curator.getZookeeperClient().getZooKeeper();
          entry.get().pending().write(zooKeeper, entry.get().json().getBytes(UTF_8));
        } else {
          LOG.warn("{} is damaged, so the end of a program goes unreported", file);
        }
        Files.deleteIfExists(file);
      } catch (InterruptedException stopped) {
        throw stopped;
      } catch (NoSuchFileException sentByItsOwnRun) {
        LOG.debug("{} is gone", file);
      } catch (Exception failure) {
        LOG.debug("Cannot send {} yet: {}", file, failure.toString());
        sentAll = false;
        // A farewell that ZooKeeper refuses must not delay the others.
        if (!(failure instanceof KeeperException.NoAuthException)) {
          break;
        }
      }
    }
    return sentAll;
  }
}
