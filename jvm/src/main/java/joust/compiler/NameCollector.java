package joust.compiler;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreeScanner;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.TreeSet;
import joust.wire.Json;

/** Collects the names that a piece of code mentions, and those that it calls. */
final class NameCollector extends TreeScanner<Void, Void> {
    final Set<String> mentioned = new TreeSet<>();
    final Set<Object> calls = new LinkedHashSet<>();

    static NameCollector in(Tree tree) {
        NameCollector names = new NameCollector();
        names.scan(tree, null);
        return names;
    }

    @Override
    public Void visitIdentifier(IdentifierTree identifier, Void nothing) {
        mentioned.add(identifier.getName().toString());
        return null;
    }

    @Override
    public Void visitMemberSelect(MemberSelectTree select, Void nothing) {
        mentioned.add(select.getIdentifier().toString());
        return super.visitMemberSelect(select, nothing);
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree reference, Void nothing) {
        mentioned.add(reference.getName().toString());
        call(reference.getName(), null, reference.getQualifierExpression());
        return super.visitMemberReference(reference, nothing);
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree invocation, Void nothing) {
        ExpressionTree callee = invocation.getMethodSelect();
        int arguments = invocation.getArguments().size();
        if (callee instanceof MemberSelectTree) {
            call(((MemberSelectTree) callee).getIdentifier(), arguments, ((MemberSelectTree) callee).getExpression());
        } else {
            call(callee, arguments, null);
        }
        return super.visitMethodInvocation(invocation, nothing);
    }

    /** A JUnit 3 suite refers to a test by passing its name to a constructor. That counts as a call. */
    @Override
    public Void visitNewClass(NewClassTree creation, Void nothing) {
        for (ExpressionTree argument : creation.getArguments()) {
            Object value = argument instanceof LiteralTree ? ((LiteralTree) argument).getValue() : null;
            if (value instanceof String && ((String) value).matches("test\\w*")) {
                call(value, 0, creation);
            }
        }
        return super.visitNewClass(creation, nothing);
    }

    private void call(Object name, Integer arguments, ExpressionTree receiver) {
        Object last = receiver instanceof MemberSelectTree ? ((MemberSelectTree) receiver).getIdentifier()
                : receiver instanceof IdentifierTree ? ((IdentifierTree) receiver).getName() : "";
        boolean own = receiver == null || last.toString().equals("this") || last.toString().equals("super");
        calls.add(Json.object("name", name.toString(), "arguments", arguments, "own", own));
    }
}
