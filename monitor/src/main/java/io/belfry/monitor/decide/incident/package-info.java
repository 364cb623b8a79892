/** Opens and resolves incidents, and matches deaths with returns. */
@NullMarked
package io.belfry.monitor.decide.incident;

import org.jspecify.annotations.NullMarked;
