package io.belfry.server.push;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.belfry.member.Member;
import io.belfry.push.dispatch.Dispatcher;
import io.belfry.push.dispatch.GatewayStatus;
import io.belfry.push.dispatch.OnDemandProber;
import io.belfry.push.gateway.settings.GatewaySettings;
import io.belfry.push.inlet.Inlet;
import io.belfry.push.message.Publisher;
import io.belfry.push.presence.Presence;
import io.belfry.push.registry.LogAgreement;
import io.belfry.push.support.SetupException;
import io.belfry.push.token.Tokens;
import io.belfry.server.config.Role;
import io.belfry.server.config.Value;
import io.belfry.server.role.Service;
import io.belfry.server.role.ServiceContext;
import io.belfry.server.support.Closer;
import io.belfry.server.support.UserException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Push, as far as this process's roles go. With neither gateway nor dispatcher, all it does is list
 * the gateways. Its fields are set while it starts, before the HTTP port opens.
 */
public final class PushService implements Service {
  private static final String DISPATCHERS = "dispatchers";
  private static final Duration JOIN_WAIT = Duration.ofSeconds(5);

  private final PushConfig config;
  private final ServiceContext context;
  private final Closer closer = new Closer();
  private Supplier<CompletableFuture<List<GatewayStatus>>> gateways;
  private Optional<LocalGateway> local = Optional.empty();
  private BooleanSupplier logReachable = () -> true;
  private volatile boolean stopping;

  private PushService(PushConfig config, ServiceContext context) {
    this.config = config;
    this.context = context;
    gateways = new OnDemandProber(context.zookeeper())::gateways;
  }

  public static PushService start(PushConfig config, ServiceContext context) {
    var role = new PushService(config, context);
    try {
      if (config.active()) {
        role.open();
      }
      return role;
    } catch (Exception e) {
      role.closer.close();
      if (e instanceof UserException || e instanceof SetupException) {
        throw new UserException(String.valueOf(e.getMessage()), e);
      }
      throw new UserException("Push could not start: " + UserException.reason(e), e);
    }
  }

  private void open() throws Exception {
    Optional<GatewaySettings> settings =
        config.has(Role.GATEWAY)
            ? Optional.of(config.gateway.settings(config.stores.log.replay()))
            : Optional.empty();
    var stores = new Stores(config.stores, context, closer);
    logReachable = stores.log::reachable;
    String name = context.node().name();
    closer.keep(
        LogAgreement.join(
            context.zookeeper(),
            () ->
                new LogAgreement.Claim(name, stores.identity.get(), stores.log.userPartitions())));
    Tokens tokens = config.gateway.openTokens();
    tokens.bindTo(context.meters());
    if (settings.isPresent()) {
      local =
          Optional.of(new LocalGateway(config, settings.get(), stores, tokens, context, closer));
    }
    // Only now, so that a process which is refused leaves no topic and never shows on the roster.
    stores.start();
    Member member = join();
    var outages = closer.keep(new Outages(member, config.alertAfter));
    var publisher = new Publisher(stores.log, config.gateway.messageLimits());
    if (config.has(Role.DISPATCHER)) {
      startDispatcher(member, stores, tokens);
      startInlets(stores, publisher, outages);
    }
    watch(stores, outages);
    Presence presence =
        stores.redis.isPresent()
            ? stores.redis.get().presence()
            : local.orElseThrow().ownPresence();
    new UserRoutes(presence, gateways, publisher).mount(context.api());
    MessagesRoute.add(context.api(), publisher);
    TokensRoute.add(context.api(), tokens, config.gateway);
  }

  private Member join() throws InterruptedException {
    Member member =
        Member.builder(config.has(Role.GATEWAY) ? Dispatcher.GATEWAYS : DISPATCHERS)
            .name(context.node().name())
            .curator(context.zookeeper())
            .watchJvm(false)
            .join();
    closer.keep(member::leave);
    member.awaitRegistered(JOIN_WAIT);
    return member;
  }

  private void startDispatcher(Member member, Stores stores, Tokens tokens) throws Exception {
    Dispatcher dispatcher =
        closer.keep(
            Dispatcher.start(
                context.zookeeper(), member, config.strategy, stores.log.userPartitions()));
    gateways = () -> completedFuture(dispatcher.gateways());
    AssignRoute.mount(context, dispatcher, tokens);
  }

  private void startInlets(Stores stores, Publisher publisher, Outages outages)
      throws InterruptedException {
    for (InletConfig source : config.inlets) {
      var inlet =
          closer.keep(
              new Inlet(stores.source(source, context.zookeeper()), publisher, context.meters()));
      inlet.start();
      String key = "inlet " + config.inlets.indexOf(source);
      String subject = "The inlet from " + inlet.name();
      outages.watch(
          key,
          () ->
              inlet
                  .failure()
                  // Without the log every inlet is stuck, and that has its own alert.
                  .filter(reason -> stores.log.reachable())
                  .map(reason -> subject + " is stuck: " + reason));
      outages.watch(
          key + " warning",
          () ->
              inlet
                  .warning()
                  .filter(reason -> inlet.failure().isEmpty() && stores.log.reachable())
                  .map(reason -> subject + " works only in part: " + reason));
      outages.watch(
          key + " loss",
          Duration.ZERO,
          () -> inlet.loss().map(reason -> subject + " may have missed records: " + reason));
    }
  }

  private void watch(Stores stores, Outages outages) {
    String logDown = "Cannot use the log (%s): no messages flow".formatted(stores.logAddress);
    outages.watch("log", () -> Optional.of(logDown).filter(text -> !stores.log.reachable()));
    if (config.stores.kafka.isPresent()) {
      outages.watch(
          "presence",
          () ->
              stores
                  .redis
                  .filter(redis -> !redis.reachable())
                  .map(RedisStores::address)
                  .map(
                      "Cannot use presence (%s): messages flow, but user look-ups fail"
                          ::formatted));
    }
    outages.watch("name", () -> local.flatMap(LocalGateway::clash));
    outages.start();
  }

  @Override
  public List<String> waitingFor() {
    if (stopping) {
      return List.of("it is stopping");
    }
    return logReachable.getAsBoolean() ? List.of() : List.of("the log cannot be reached");
  }

  @Override
  public void describe(ObjectNode status) {
    ArrayNode list = status.putArray("gateways");
    for (GatewayStatus gateway : gateways.get().join()) {
      list.addObject()
          .put("name", gateway.gateway().name())
          .put("state", Value.spelling(gateway.state()))
          .put("connections", gateway.connections())
          .put("version", gateway.gateway().release())
          .put("welcomed", gateway.welcomed())
          .put("sent", gateway.sent());
    }
  }

  @Override
  public void close() {
    stopping = true;
    local.ifPresent(LocalGateway::drain);
    closer.close();
  }
}
