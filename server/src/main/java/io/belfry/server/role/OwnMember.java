package io.belfry.server.role;

import io.belfry.member.Member;
import io.belfry.monitor.admin.AdminService;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.state.MemberRef;
import io.belfry.push.dispatch.Dispatcher;
import io.belfry.server.config.Role;
import java.util.Optional;
import java.util.Set;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/**
 * This process on the roster. A gateway or dispatcher joins as it starts. A process that is only a
 * monitor joins when it first has a problem to state, and is a member like any other from then on.
 */
public final class OwnMember implements AutoCloseable {
  public static final String DISPATCHERS = "dispatchers";
  public static final String MONITORS = "monitors";

  private final CuratorFramework zookeeper;
  private final String group;
  private final String name;
  private @Nullable Member member;

  /** Only the caller of {@link #rejoinIfKnown} uses it. */
  private boolean lookedUp;

  public OwnMember(CuratorFramework zookeeper, Set<Role> roles, String name) {
    this.zookeeper = zookeeper;
    this.name = name;
    if (roles.contains(Role.GATEWAY)) {
      group = Dispatcher.GATEWAYS;
    } else {
      group = roles.contains(Role.DISPATCHER) ? DISPATCHERS : MONITORS;
    }
  }

  /** Returns at once, and the same member each time. */
  public synchronized Member join() {
    if (member == null) {
      member = Member.builder(group).name(name).curator(zookeeper).watchJvm(false).join();
    }
    return member;
  }

  synchronized Optional<Member> ifJoined() {
    return Optional.ofNullable(member);
  }

  /** A monitor that died as a member must come back as one, or its death would stay open. */
  void rejoinIfKnown() throws InterruptedException {
    if (lookedUp || ifJoined().isPresent() || !zookeeper.getZookeeperClient().isConnected()) {
      return;
    }
    try (var admin = new AdminService(zookeeper, Language.EN)) {
      if (admin.knows(new MemberRef(group, name))) {
        join();
      }
      lookedUp = true;
    } catch (KeeperException unreachable) {
      // The next call tries again.
    }
  }

  @Override
  public void close() {
    ifJoined().ifPresent(Member::leave);
  }
}
