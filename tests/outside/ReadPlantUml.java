// Prints what PlantUML's own parser finds in each file: one line of tab-separated fields for each fact.

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.*;
import java.util.*;
import net.sourceforge.plantuml.*;
import net.sourceforge.plantuml.cucadiagram.*;
import net.sourceforge.plantuml.sequencediagram.*;

public class ReadPlantUml {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            // The public diagrams include style files that did not come with them.
            String text = Files.readString(Path.of(path)).replaceAll("(?m)^!include.*$", "");
            for (BlockUml block : new SourceStringReader(text).getBlocks()) {
                Object diagram = block.getDiagram();
                print("diagram", path, diagram.getClass().getSimpleName());
                if (diagram instanceof CucaDiagram graph) {
                    graph.getLeafsvalues().forEach(leaf -> print("node", leaf.getCodeGetName(), leaf.getLeafType(), words(leaf.getDisplay())));
                    graph.getGroups(false).forEach(group -> print("node", group.getCodeGetName(), group.getGroupType(), ""));
                    for (Link link : graph.getLinks()) {
                        if (!link.isInvis() && !link.isHidden()) {
                            boolean backwards = link.getType().getDecor1() == LinkDecor.NONE && link.getType().getDecor2() != LinkDecor.NONE;
                            IEntity from = backwards ? link.getEntity2() : link.getEntity1();
                            print("link", from.getCodeGetName(), link.getOther(from).getCodeGetName(), words(link.getLabel()));
                        }
                    }
                } else if (diagram instanceof SequenceDiagram sequence) {
                    for (Event event : sequence.events()) {
                        if (event instanceof Message message) {
                            print("message", message.getParticipant1().getCode(), message.getParticipant2().getCode(), words(message.getLabel()));
                        } else if (event instanceof MessageExo message) {
                            String inner = message.getParticipant().getCode();
                            boolean enters = message.getType().name().startsWith("FROM");
                            print("message", enters ? "outside" : inner, enters ? inner : "outside", words(message.getLabel()));
                        }
                    }
                } else {
                    printActions(diagram, Collections.newSetFromMap(new IdentityHashMap<>()));
                }
            }
        }
    }

    // An activity diagram keeps its instructions private.
    static void printActions(Object node, Set<Object> seen) throws Exception {
        if (node instanceof Collection<?> items) {
            for (Object item : items) printActions(item, seen);
        } else if (node != null && node.getClass().getPackageName().contains("activitydiagram3") && seen.add(node)) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> type = node.getClass(); type != Object.class && type != Enum.class; type = type.getSuperclass()) {
                fields.addAll(List.of(type.getDeclaredFields()));
            }
            for (Field field : fields) {
                if (Modifier.isStatic(field.getModifiers())) continue;
                field.setAccessible(true);
                if (node.getClass().getSimpleName().equals("InstructionSimple") && field.getName().equals("label")) {
                    print("action", words((Display) field.get(node)));
                }
                printActions(field.get(node), seen);
            }
        }
    }

    static String words(Display display) {
        List<CharSequence> lines = new ArrayList<>();
        if (!Display.isNull(display)) display.forEach(lines::add);
        return String.join(" ", lines).replace('\t', ' ');
    }

    static void print(Object... fields) {
        System.out.println(String.join("\t", Arrays.stream(fields).map(String::valueOf).toList()));
    }
}
