package io.belfry.push.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class EventLoopsTest {
  @Test
  void aPortUsesEveryLoopWhenItsConnectionsAlternateWithAnotherPorts() {
    try (var loops = EventLoops.start(2)) {
      EventLoopGroup http = loops.newServer().config().childGroup();
      EventLoopGroup gateway = loops.newServer().config().childGroup();
      Set<EventLoop> used = new HashSet<>();
      for (int client = 0; client < 2; client++) {
        http.next();
        used.add(gateway.next());
      }
      assertThat(loops.group()).containsExactlyInAnyOrderElementsOf(used);
    }
  }
}
