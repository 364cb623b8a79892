package io.belfry.monitor.channel.template;

import com.samskivert.mustache.Mustache;
import com.samskivert.mustache.MustacheException;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** A Mustache template. Its source may hold a secret, so no error quotes it. */
public record Template(String source, ValueEncoding encoding) {
  /** Values are encoded before Mustache sees them, so that no form of tag can bypass that. */
  private static final Mustache.Compiler COMPILER =
      Mustache.compiler().escapeHTML(false).emptyStringIsFalse(true);

  /**
   * Checks that every notice will give a valid result.
   *
   * @param eachAlert whether it is filled once for each alert
   * @throws IllegalArgumentException with the fix
   */
  public static Template parse(String source, ValueEncoding encoding, boolean eachAlert) {
    var template = new Template(source, encoding);
    Set<Variable> used = template.variables();
    for (Variable variable : used) {
      if (variable.ofAlert() && !eachAlert) {
        throw new IllegalArgumentException(
            "{{%s}} belongs to one alert, and a notice may hold many. Add `each: alert`, or use {{text}}."
                .formatted(variable.label()));
      }
    }
    if (encoding == ValueEncoding.JSON) {
      template.checkJson(used);
    }
    return template;
  }

  /** An absent variable is empty. */
  public String render(Map<Variable, String> values) {
    Map<String, String> context = new HashMap<>();
    for (Variable variable : Variable.values()) {
      context.put(variable.label(), encoding.encode(values.getOrDefault(variable, "")));
    }
    return COMPILER.compile(source).execute(context);
  }

  /** Those that it names. */
  public Set<Variable> variables() {
    var finder = new VariableFinder();
    try {
      COMPILER.compile(source).visit(finder);
    } catch (MustacheException e) {
      throw new IllegalArgumentException(
          "is not a valid template. Close each {{#name}} and {{^name}} with {{/name}}.", e);
    }
    return finder.found;
  }

  /** Tries every combination of the variables that may be empty. */
  private void checkJson(Set<Variable> used) {
    List<Variable> optional = used.stream().filter(Variable::optional).toList();
    for (int empty = 0; empty < 1 << optional.size(); empty++) {
      Map<Variable, String> values = new EnumMap<>(Variable.class);
      for (Variable variable : used) {
        int bit = optional.indexOf(variable);
        if (bit < 0 || (empty & (1 << bit)) == 0) {
          values.put(variable, sample(variable));
        }
      }
      try {
        JsonMapper.shared().readValue(render(values), Object.class);
      } catch (JacksonException e) {
        String missing =
            optional.stream()
                .filter(variable -> !values.containsKey(variable))
                .map(variable -> "{{" + variable.label() + "}}")
                .collect(Collectors.joining(" and "));
        throw new IllegalArgumentException(
            "does not give valid JSON%s. Check its commas and brackets, and put each value in double quotes, as in \"{{text}}\". For a body that is not JSON, set Content-Type under `headers`."
                .formatted(missing.isEmpty() ? "" : " with an empty " + missing));
      }
    }
  }

  private static String sample(Variable variable) {
    return switch (variable) {
      case COUNT, EXIT_STATUS -> "1";
      case FIRING -> "true";
      default -> "x y";
    };
  }

  /** Hides the source. */
  @Override
  public String toString() {
    return "(hidden)";
  }

  private static final class VariableFinder implements Mustache.Visitor {
    private final Set<Variable> found = EnumSet.noneOf(Variable.class);

    @Override
    public void visitText(String text) {
      if (text.contains("{{")) {
        throw new IllegalArgumentException("has a {{ with no }}. Write a variable as {{text}}.");
      }
    }

    @Override
    public void visitVariable(String name) {
      found.add(Variable.ofLabel(name).orElseThrow(() -> unknown(name)));
    }

    @Override
    public boolean visitSection(String name) {
      visitVariable(name);
      return true;
    }

    @Override
    public boolean visitInvertedSection(String name) {
      return visitSection(name);
    }

    @Override
    public boolean visitInclude(String name) {
      throw unknown(">" + name);
    }

    @Override
    public boolean visitParent(String name) {
      throw unknown("<" + name);
    }

    @Override
    public boolean visitBlock(String name) {
      throw unknown("$" + name);
    }

    private static IllegalArgumentException unknown(String name) {
      return new IllegalArgumentException(
          "has an unknown variable%s. The variables are: %s."
              .formatted(
                  name.matches("[A-Za-z._-]{1,24}") ? ", {{" + name + "}}" : "",
                  Arrays.stream(Variable.values())
                      .map(Variable::label)
                      .collect(Collectors.joining(", "))));
    }
  }
}
