package io.belfry.push.registry;

import io.belfry.member.format.PathNames;
import io.belfry.push.support.Failures;
import io.belfry.push.support.Loop;
import io.belfry.push.support.SetupException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a gateway in the directory, through lost sessions and a wiped ZooKeeper. It takes the node
 * of a dead namesake at once, and never that of a live one.
 */
public final class GatewayRegistration implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(GatewayRegistration.class);

  private final CuratorFramework curator;
  private final GatewayRecord self;
  private final Predicate<GatewayRecord> answers;
  private final String path;
  private final Loop loop;
  private volatile @Nullable String clash;

  private GatewayRegistration(
      CuratorFramework curator, GatewayRecord self, Predicate<GatewayRecord> answers) {
    this.curator = curator;
    this.self = self;
    this.answers = answers;
    path = GatewayDirectory.PATH + "/" + PathNames.encode(self.name());
    loop = new Loop("gateway-registration", Duration.ofSeconds(1), () -> register(false));
  }

  /**
   * Registers a gateway that is listening already.
   *
   * @param answers probes another gateway, blocking
   * @throws SetupException if a live gateway has this name
   */
  public static GatewayRegistration start(
      CuratorFramework curator, GatewayRecord self, Predicate<GatewayRecord> answers)
      throws Exception {
    var registration = new GatewayRegistration(curator, self, answers);
    registration.register(true);
    String clash = registration.clash;
    if (clash != null) {
      throw new SetupException(clash);
    }
    registration.loop.start();
    return registration;
  }

  /** What to tell on-call while a namesake holds the node, as after this gateway was frozen. */
  public Optional<String> clash() {
    return Optional.ofNullable(clash);
  }

  @Override
  public void close() {
    loop.close();
    try {
      var stat = new Stat();
      if (Nodes.read(curator, path, stat).isPresent() && Nodes.owned(curator, stat)) {
        curator.delete().forPath(path);
      }
    } catch (Exception e) {
      LOG.warn("The gateway stays listed until its session ends: {}", Failures.describe(e));
    }
  }

  private void register(boolean starting) throws Exception {
    var stat = new Stat();
    Optional<byte[]> data = Nodes.read(curator, path, stat);
    if (data.isEmpty()) {
      Nodes.create(curator, path, Records.write(self));
    } else if (!Nodes.owned(curator, stat)) {
      Optional<GatewayRecord> rival =
          Records.read(data.get(), GatewayRecord.class).filter(other -> isRival(other, starting));
      if (rival.isPresent()) {
        clash =
            "Another gateway named %s is running at %s. Give each process its own `name`."
                .formatted(self.name(), rival.get().probe().getAuthority());
        return;
      }
      Nodes.replace(curator, path, Records.write(self));
    }
    clash = null;
  }

  private boolean isRival(GatewayRecord holder, boolean starting) {
    if (holder.instance().equals(self.instance())) {
      return false;
    }
    // A predecessor's address answers too: this process has just bound it.
    boolean predecessor = starting && holder.probe().equals(self.probe());
    return !predecessor && answers.test(holder);
  }
}
