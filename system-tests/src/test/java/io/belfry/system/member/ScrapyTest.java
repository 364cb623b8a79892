package io.belfry.system.member;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Mailbox;
import io.belfry.testkit.Repository;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Real Scrapy spiders and a plain Python worker, run by the Python that {@code ./test} sets up. */
class ScrapyTest {
  private static final String MEMBER_KEY = "test-member-key-0123456789abcdef";
  private static final Path SCRIPTS =
      Repository.root().resolve("system-tests/src/test/resources/python");

  @TempDir static Path folder;
  private static Mailbox mailbox;
  private static Belfry belfry;
  private static HttpServer site;
  private static Child slow;

  @BeforeAll
  static void start() throws IOException {
    site = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    site.createContext("/", ScrapyTest::servePage);
    site.start();
    mailbox = new Mailbox();
    belfry =
        new Belfry(folder, "one")
            .set("member-key", MEMBER_KEY)
            .set("alerts.pace", "0")
            .set("channels.mail", mailbox.channel())
            .start();
    // It runs beside the other cases, for longer than its stall time and its timeout.
    slow = crawl("slow", 20, "DOWNLOAD_DELAY=1", "BELFRY_STALL=15", "BELFRY_TIMEOUT=15");
    awaitState(slow, "slow", "up");
  }

  @AfterAll
  static void stop() {
    slow.close();
    belfry.close();
    mailbox.close();
    site.stop(0);
  }

  @Test
  void aKilledSpiderIsMailed() {
    try (Child spider = crawl("killed", 600, "DOWNLOAD_DELAY=1", "BELFRY_TIMEOUT=4")) {
      awaitState(spider, "killed", "up");
      spider.kill();

      assertThat(mailbox.awaitMail("crawlers/killed").text()).contains("crawlers/killed is down");
    }
  }

  @Test
  void aSpiderThatBlocksItsReactorIsMailedAsStalled() {
    try (Child spider = crawl("hang", 1, "BELFRY_STALL=2")) {
      awaitState(spider.awaitOutput("The reactor is blocked"), "hang", "stalled");

      assertThat(mailbox.awaitMail("crawlers/hang").text()).contains("no progress");
    }
  }

  @Test
  void aBannedSpiderIsMailedAlthoughItExitsWithZero() {
    try (Child spider = crawl("banned", 3)) {
      assertThat(spider.exitStatus()).isZero();

      assertThat(spider.output()).contains("robotstxt/response_status_count/200");
      assertThat(spider.output()).doesNotContain(MEMBER_KEY);
      assertThat(mailbox.awaitMail("crawlers/banned").text())
          .contains("crawlers/banned is down", "without one successful response", "HTTP 403");
    }
  }

  @Test
  void spidersThatAreSlowOrFinishOrAreStoppedAreNotMailed() {
    try (Child finished = crawl("finished", 1);
        Child stopped = crawl("stopped", 600, "DOWNLOAD_DELAY=1")) {
      awaitState(stopped.awaitOutput("Scraped from"), "stopped", "up");
      assertThat(stopped.terminate()).isZero();
      assertThat(finished.exitStatus()).isZero();
      assertThat(slow.exitStatus()).isZero();
      assertThat(slow.output()).contains("'item_scraped_count': 20");
    }
    List<String> names = List.of("crawlers/slow", "crawlers/finished", "crawlers/stopped");
    names.forEach(name -> belfry.process().awaitOutput(name + " left"));

    // Mail goes out in order, so any about them would come before this one.
    belfry.post("/v1/farewells", "{\"group\":\"later\",\"member\":\"death\",\"clean\":false}");
    mailbox.awaitMail("later/death");
    assertThat(mailbox.mails().toString()).doesNotContain(names);
  }

  @Test
  void aPlainWorkerReportsItsProblemAndTheClassOfItsException() throws IOException {
    try (Child worker = python(List.of("worker.py"))) {
      assertThat(mailbox.awaitMail("The pool is empty").text()).contains("importers/订单");
      awaitState(worker, "订单", "problem");
      nextStep(worker);
      awaitState(worker, "订单", "up");
      nextStep(worker);

      assertThat(worker.exitStatus()).isEqualTo(1);
      assertThat(mailbox.awaitMail("PermissionError").text()).contains("importers/订单 is down");
      assertThat(mailbox.mails().toString()).doesNotContain("swordfish");
    }
  }

  private static void nextStep(Child worker) throws IOException {
    worker.stdin().write('\n');
    worker.stdin().flush();
  }

  /** Crawls the site's section of that name, as the member {@code crawlers/<name>}. */
  private static Child crawl(String name, int pages, String... settings) {
    String url = "http://127.0.0.1:" + site.getAddress().getPort() + "/" + name;
    List<String> arguments = new ArrayList<>(List.of("-m", "scrapy", "runspider", "spider.py"));
    arguments.addAll(List.of("-a", "url=" + url, "-a", "pages=" + pages));
    arguments.addAll(List.of("-s", "BELFRY_GROUP=crawlers", "-s", "BELFRY_NAME=" + name));
    for (String setting : settings) {
      arguments.addAll(List.of("-s", setting));
    }
    return python(arguments);
  }

  private static Child python(List<String> arguments) {
    var builder = new ProcessBuilder(Repository.root().resolve(".venv/bin/python").toString());
    builder.command().addAll(arguments);
    Map<String, String> variables = builder.environment();
    variables.put("PYTHONPATH", Repository.root().resolve("clients/python").toString());
    variables.put("BELFRY_URL", belfry.url().toString());
    variables.put("BELFRY_MEMBER_KEY", MEMBER_KEY);
    variables.put("BELFRY_LINGER", "60");
    variables.put("no_proxy", "*");
    return Child.start(builder.directory(SCRIPTS.toFile()));
  }

  private static void awaitState(Child process, String name, String state) {
    process.awaitWhileAlive(name + " to be " + state, () -> state.equals(stateOf(name)));
  }

  private static String stateOf(String name) {
    for (JsonNode group : belfry.status().path("groups")) {
      for (JsonNode member : group.path("members")) {
        if (member.path("name").asString().equals(name)) {
          return member.path("state").asString();
        }
      }
    }
    return "absent";
  }

  /** Each page holds the name of its section. */
  private static void servePage(HttpExchange exchange) throws IOException {
    String section = exchange.getRequestURI().getPath().substring(1);
    byte[] body = section.getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "text/plain");
    exchange.sendResponseHeaders(section.equals("banned") ? 403 : 200, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }
}
