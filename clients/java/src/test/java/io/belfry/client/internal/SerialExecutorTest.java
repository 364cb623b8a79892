package io.belfry.client.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SerialExecutorTest {
  @Test
  void executorsOnOneSchedulerEachKeepTheirOrder() throws InterruptedException {
    ScheduledExecutorService shared = Executors.newScheduledThreadPool(4);
    List<SerialExecutor> executors =
        Stream.generate(() -> new SerialExecutor(shared)).limit(20).toList();
    List<List<Integer>> seen = Stream.<List<Integer>>generate(ArrayList::new).limit(20).toList();
    List<Integer> numbers = IntStream.range(0, 2000).boxed().toList();
    CountDownLatch done = new CountDownLatch(executors.size());

    for (Integer number : numbers) {
      for (int i = 0; i < executors.size(); i++) {
        List<Integer> own = seen.get(i);
        executors.get(i).execute(() -> own.add(number));
      }
    }
    executors.forEach(executor -> executor.execute(done::countDown));

    assertThat(done.await(60, TimeUnit.SECONDS)).isTrue();
    assertThat(seen).allMatch(numbers::equals);
    shared.shutdown();
  }
}
