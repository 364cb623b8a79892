/** Opens an incident while a condition holds, and resolves it after. One class per subject. */
@NullMarked
package io.belfry.monitor.decide.condition;

import org.jspecify.annotations.NullMarked;
