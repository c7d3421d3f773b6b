"""An ordinary Django REST Framework service: `python app.py DATABASE` prints its port and serves on loopback.

Each shop has its own records. `/requests` gives the requests that came since it was last asked.
"""

import socketserver
import sys
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import django
from django.conf import settings

settings.configure(
    SECRET_KEY="for tests",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    TIME_ZONE="Asia/Seoul",
    INSTALLED_APPS=["__main__"],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": sys.argv[1],
            "ATOMIC_REQUESTS": True,
            "OPTIONS": {
                "timeout": 60,
                "transaction_mode": "IMMEDIATE",
                "init_command": "PRAGMA synchronous=0",
            },
        }
    },
    REST_FRAMEWORK={
        "DEFAULT_AUTHENTICATION_CLASSES": [],
        "UNAUTHENTICATED_USER": None,
        "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
        "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
        "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
        "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
        "PAGE_SIZE": 20,
    },
    SPECTACULAR_SETTINGS={"DISABLE_ERRORS_AND_WARNINGS": True},
)
django.setup()

from django.core.wsgi import get_wsgi_application  # noqa: E402
from django.db import connection, models  # noqa: E402
from django.http import JsonResponse  # noqa: E402
from django.shortcuts import get_object_or_404  # noqa: E402
from django.urls import include, path  # noqa: E402
from drf_spectacular.views import SpectacularJSONAPIView  # noqa: E402
from rest_framework import routers, serializers, viewsets  # noqa: E402


class InShop(models.Model):
    shop = models.CharField(max_length=40)

    class Meta:
        abstract = True
        ordering = ("id",)


class Team(InShop):
    name = models.CharField(max_length=80)


class Tag(InShop):
    name = models.CharField(max_length=80)


class Category(InShop):
    name = models.CharField(max_length=80)
    parent = models.ForeignKey("self", models.PROTECT, null=True)


class Customer(InShop):
    email = models.EmailField()
    name = models.CharField(max_length=80)
    team = models.ForeignKey(Team, models.PROTECT, null=True)
    tags = models.ManyToManyField(Tag, blank=True)
    plan = models.CharField(
        choices={"free": "Free", "pro": "Professional", "ent": "Enterprise"}, default="free"
    )
    credit_limit = models.DecimalField(max_digits=12, decimal_places=2, default=0)
    renewal_date = models.DateField(null=True)
    last_seen = models.DateTimeField(null=True)
    active = models.BooleanField(default=True)
    address = models.JSONField(null=True)


class Note(InShop):
    customer = models.ForeignKey(Customer, models.CASCADE)
    title = models.CharField(max_length=80)
    text = models.TextField(blank=True)


class Product(InShop):
    name = models.CharField(max_length=80)
    note = models.TextField(blank=True)
    category = models.ForeignKey(Category, models.SET_NULL, null=True)
    address = models.JSONField(null=True)


def serializer_of(model, excluded=(), **fields):
    meta = type("Meta", (), {"model": model, "exclude": ("shop", *excluded)})
    return type(f"{model.__name__}Serializer", (Flat,), {"Meta": meta, **fields})


class Flat(serializers.ModelSerializer):
    """Stores a nested object in its JSON column, in place of the one that was there."""

    def create(self, values):
        return self.update(self.Meta.model(), values)

    def update(self, record, values):
        tags = values.pop("tags", None)
        for name, value in values.items():
            setattr(record, name, value)
        record.save()
        if tags is not None:
            record.tags.set(tags)
        return record


class AddressSerializer(serializers.Serializer):
    street = serializers.CharField(required=False, allow_blank=True)
    city = serializers.CharField(required=False, allow_blank=True)
    zip = serializers.CharField(required=False, allow_blank=True)
    door_code = serializers.CharField(required=False)


TeamSerializer = serializer_of(Team)
SERIALIZERS = {
    "teams": TeamSerializer,
    "tags": serializer_of(Tag),
    "categories": serializer_of(Category),
    "customers": serializer_of(
        Customer,
        team=TeamSerializer(read_only=True, allow_null=True),
        team_id=serializers.PrimaryKeyRelatedField(
            source="team", queryset=Team.objects, write_only=True, required=False, allow_null=True
        ),
        address=AddressSerializer(required=False, allow_null=True),
    ),
    "products": serializer_of(Product, address=AddressSerializer(required=False, allow_null=True)),
    "customers/(?P<customer_id>[0-9]+)/notes": serializer_of(Note, excluded=["customer"]),
}


class Records(viewsets.ModelViewSet):
    def get_queryset(self):
        """Filters by the path, by `email` exactly as it is spelled, and by `name` in any letter case."""
        asked = {name: value for name, value in self.request.GET.items() if name in ("email", "name__iexact")}
        return self.queryset.filter(**self.scope(), **asked)

    def perform_create(self, serializer):
        serializer.save(**self.scope())

    def scope(self):
        if "customer_id" in self.kwargs:
            get_object_or_404(Customer, pk=self.kwargs["customer_id"])
        return {name: value for name, value in self.kwargs.items() if name != "pk"}


def seed(request, shop, count):
    Customer.objects.bulk_create(
        Customer(shop=shop, email=f"c{n}@example.com", name=f"Customer {n}") for n in range(count)
    )
    Product.objects.bulk_create(Product(shop=shop, name=f"Product {n}") for n in range(count))
    return JsonResponse({})


router, seen = routers.SimpleRouter(), []
for prefix, serializer in SERIALIZERS.items():
    model = serializer.Meta.model
    view = type(
        f"{model.__name__}View", (Records,), {"queryset": model.objects, "serializer_class": serializer}
    )
    router.register(prefix, view, model.__name__)
urlpatterns = [
    path("api/<shop>/", include(router.urls)),
    path("schema", SpectacularJSONAPIView.as_view()),
    path("seed/<shop>/<int:count>", seed),
    path("requests", lambda request: JsonResponse([seen.pop(0) for _ in list(seen)], safe=False)),
]


def application(environ, respond, inner=get_wsgi_application()):  # noqa: B008
    if environ["PATH_INFO"].startswith("/api/"):
        seen.append(f"{environ['REQUEST_METHOD']} {environ['PATH_INFO']}")
    return inner(environ, respond)


class Server(socketserver.ThreadingMixIn, WSGIServer):
    request_queue_size = 64


class Quiet(WSGIRequestHandler):
    def log_message(self, *arguments):
        pass


with connection.schema_editor() as editor:
    for each in (Team, Tag, Category, Customer, Note, Product):
        editor.create_model(each)
server = make_server("127.0.0.1", 0, application, Server, Quiet)
print(server.server_port, flush=True)
server.serve_forever()
