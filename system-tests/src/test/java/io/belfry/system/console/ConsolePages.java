package io.belfry.system.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser.NewContextOptions;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import io.belfry.system.Browser;
import io.belfry.testkit.Belfry;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Opens the console in one Chromium for a test class, and checks that each page behaved. */
final class ConsolePages implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
  /** Requests to another origin, and whatever the page's security policy blocked. */
  private final List<String> offences = new ArrayList<>();

  private final List<Page> pages = new ArrayList<>();
  private Browser browser;

  @Override
  public void beforeAll(ExtensionContext context) {
    browser = Browser.start();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    pages.forEach(page -> page.context().close());
    pages.clear();
    assertThat(offences).isEmpty();
    assertThat(browser.uncaughtErrors()).isEmpty();
  }

  @Override
  public void afterAll(ExtensionContext context) {
    browser.close();
  }

  Page open(Belfry server, String url) {
    return open(browser.newPage(), server, url);
  }

  private Page open(Page page, Belfry server, String url) {
    pages.add(page);
    page.onRequest(
        request -> {
          if (!request.url().startsWith(server.url() + "/")) {
            offences.add(request.url());
          }
        });
    page.onConsoleMessage(
        message -> {
          if (message.text().matches("(?s).*(Content Security Policy|Trusted).*")) {
            offences.add(message.text());
          }
        });
    assertThat(page.navigate(url).headerValue("Content-Security-Policy"))
        .startsWith("default-src 'none'");
    return page;
  }

  /** Signs in, and waits for the first answer. */
  Page visit(Belfry server) {
    return signIn(browser.newPage(), server);
  }

  Page visitByPhone(Belfry server) {
    return signIn(browser.newPage(phone()), server);
  }

  static NewContextOptions phone() {
    return new NewContextOptions().setViewportSize(360, 740).setHasTouch(true).setIsMobile(true);
  }

  /** Signs in with this key, in a browser of any language. */
  Page visit(Belfry server, NewContextOptions options, String key, String fragment) {
    Page page = open(browser.newPage(options), server, server.url() + "/" + fragment);
    enterKey(page, key);
    assertThat(page.locator("#live.good")).isVisible();
    return page;
  }

  private Page signIn(Page page, Belfry server) {
    open(page, server, server.url().toString());
    enterKey(page, Belfry.API_KEY);
    assertThat(page.locator("#overview")).containsText("Members alive");
    return page;
  }

  Page live(Belfry server) {
    Page page = visit(server);
    assertThat(page.locator("#live")).hasText("Live");
    return page;
  }

  static void enterKey(Page page, String key) {
    page.locator("#key").fill(key);
    page.keyboard().press("Enter");
  }

  static void assertFitsAPhone(Page page) {
    page.waitForFunction("() => document.documentElement.scrollWidth <= 360");
  }

  /** Waits until the page has drawn a status that it asked for after this call. */
  static void awaitRefresh(Page page) {
    for (int i = 0; i < 2; i++) {
      page.waitForRequest(
          "**/v1/status*", () -> page.evaluate("dispatchEvent(new Event('refresh'))"));
    }
  }

  static Locator labelled(Page page, String label) {
    return page.getByLabel(label, new Page.GetByLabelOptions().setExact(true));
  }
}
